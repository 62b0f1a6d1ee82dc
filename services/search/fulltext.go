package search

import (
	"context"

	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/search/internal/excerpt"
	"github.com/mdbot/mdbot/services/search/internal/index"
	"github.com/mdbot/mdbot/services/search/internal/rank"
)

func fullTextSearcher(request *mdbotv1.SearchRequest) searcher {
	scope := rank.Scope(request.GetProject(), request.GetTags())
	return func(ctx context.Context, r index.Reader) (*mdbotv1.SearchResponse, error) {
		ranked, err := rank.Search(ctx, r, request.GetQuery(), scope, pageEnd(request))
		if err != nil {
			return nil, err
		}
		matcher := excerpt.NewMatcher(ranked.Terms)
		results, err := describePage(ctx, r, request, ranked.Hits, func(position int, content index.Content) excerpt.Excerpt {
			if position < ranked.Named {
				return matcher.First(content)
			}
			return matcher.Best(content)
		})
		return &mdbotv1.SearchResponse{
			Mode: mdbotv1.SearchMode_SEARCH_MODE_FULLTEXT, Results: results, Total: int32(ranked.Total), Warnings: ranked.Warnings,
		}, err
	}
}
