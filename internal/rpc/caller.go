package rpc

import (
	"context"

	"google.golang.org/grpc/metadata"
)

// The suffix lets gRPC carry names in any script.
const authorKey = "mdbot-author-bin"

// WithAuthor names who is behind the calls made with the returned context.
func WithAuthor(ctx context.Context, author string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, authorKey, author)
}

// Author is who is behind the call being served.
func Author(ctx context.Context) string {
	if values := metadata.ValueFromIncomingContext(ctx, authorKey); len(values) > 0 {
		return values[len(values)-1]
	}
	return "unknown"
}
