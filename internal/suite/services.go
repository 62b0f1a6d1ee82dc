package suite

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/mdbot/mdbot/internal/config"
	"github.com/mdbot/mdbot/internal/rpc"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/embedder"
	"github.com/mdbot/mdbot/services/library"
	"github.com/mdbot/mdbot/services/search"
)

const (
	gatewayService   = "gateway"
	libraryService   = "library"
	searchService    = "search"
	embedderService  = "embedder"
	publisherService = "publisher"

	// The opening scan leaves the cores to a client's handshake for this long, unless a call needs it sooner.
	handshakeTime = 30 * time.Millisecond
	dropTimeout   = 30 * time.Second
)

// Services names them all.
var Services = []string{gatewayService, libraryService, searchService, embedderService, publisherService}

type service struct {
	needs   []string
	listen  string
	address func(config.Settings) string
	start   func(*Node, grpc.ServiceRegistrar) error
}

func serviceNamed(name string) service {
	return map[string]service{
		gatewayService:   {[]string{libraryService, searchService, publisherService}, "127.0.0.1:8080", nil, (*Node).startGateway},
		libraryService:   {nil, "127.0.0.1:7001", func(s config.Settings) string { return s.LibraryAddress }, (*Node).startLibrary},
		searchService:    {[]string{libraryService, embedderService}, "127.0.0.1:7002", func(s config.Settings) string { return s.SearchAddress }, (*Node).startSearch},
		embedderService:  {nil, "127.0.0.1:7003", func(s config.Settings) string { return s.EmbedderAddress }, (*Node).startEmbedder},
		publisherService: {[]string{libraryService}, "127.0.0.1:7004", func(s config.Settings) string { return s.PublisherAddress }, (*Node).startPublisher},
	}[name]
}

func (n *Node) startEmbedder(registrar grpc.ServiceRegistrar) error {
	service := embedder.New(modelConfig(n.options.Settings))
	mdbotv1.RegisterEmbedderServiceServer(registrar, service)
	n.closers = append(n.closers, func() error {
		service.Close()
		return nil
	})
	return nil
}

func (n *Node) startLibrary(registrar grpc.ServiceRegistrar) error {
	home, settings := n.options.Home, n.options.Settings
	fallback, err := home.Locate(settings)
	if err != nil {
		return err
	}
	if err := library.CheckProtected(settings.Protected, fallback.Folder); err != nil {
		return err
	}
	inboxes, err := settings.Inboxes()
	if err != nil {
		return err
	}
	n.directory = library.NewDirectory(home, fallback)
	protected := func(l *mdbotv1.Library) []string { return slices.Concat(settings.Protected, l.GetProtectedGlobs()) }
	list := func(ctx context.Context) (*mdbotv1.ListLibrariesResponse, error) {
		return n.directory.ListLibraries(ctx, nil)
	}
	n.libraries = newHosted(list, func(l *mdbotv1.Library) (instance[*library.Service], error) {
		location := n.directory.Locate(l)
		service, err := library.New(library.Config{
			ID: l.GetId(), Folder: location.Folder, StateDir: location.StateDir,
			OwnDirs:   []string{string(home), home.LibrariesDir(), home.FoldersDir()},
			Protected: protected(l), Watch: n.options.Resident, Wakeups: n.buses.Of(l.GetId()), Postgres: n.postgres,
		})
		if err != nil {
			return instance[*library.Service]{}, err
		}
		stopExpiry := service.Retain(settings.HistoryDays, settings.HistoryVersions)
		stopGit := n.startGit(l, service)
		stopInboxes, err := n.watchInboxes(inboxes, l, service)
		if err != nil {
			stopGit()
			stopExpiry()
		} else if n.options.Resident {
			time.AfterFunc(handshakeTime, service.Start)
		}
		return instance[*library.Service]{
			service: service,
			update:  func(l *mdbotv1.Library) error { return service.Protect(protected(l)) },
			close: func(bool) error {
				stopInboxes()
				stopGit()
				stopExpiry()
				return service.Close()
			},
		}, err
	})
	n.closers = append(n.closers, n.libraries.close)
	mdbotv1.RegisterDirectoryServiceServer(registrar, n.directory)
	mdbotv1.RegisterBackupServiceServer(registrar, library.Backups{Find: n.libraries.find})
	rpc.RegisterPerLibrary(registrar, mdbotv1.EditorService_ServiceDesc, func(ctx context.Context, id string) (mdbotv1.EditorServiceServer, error) {
		service, err := n.libraries.find(ctx, id)
		return library.Editor{Of: service}, err
	})
	registrar = n.forAgents(registrar)
	rpc.RegisterPerLibrary(registrar, mdbotv1.AuthoringService_ServiceDesc, func(ctx context.Context, id string) (mdbotv1.AuthoringServiceServer, error) {
		service, err := n.libraries.find(ctx, id)
		return service.Authoring(), err
	})
	rpc.RegisterPerLibrary(registrar, mdbotv1.SourceService_ServiceDesc, func(ctx context.Context, id string) (mdbotv1.SourceServiceServer, error) {
		service, err := n.libraries.find(ctx, id)
		return library.Sources{Of: service}, err
	})
	rpc.RegisterPerLibrary(registrar, mdbotv1.ReviewService_ServiceDesc, func(ctx context.Context, id string) (mdbotv1.ReviewServiceServer, error) {
		service, err := n.libraries.find(ctx, id)
		return library.Reviews{Of: service}, err
	})
	rpc.RegisterPerLibrary(registrar, mdbotv1.PurgeService_ServiceDesc, n.findPurges)
	rpc.RegisterPerLibrary(registrar, mdbotv1.GitService_ServiceDesc, n.findGit)
	rpc.RegisterPerLibrary(registrar, mdbotv1.FactsService_ServiceDesc, n.libraries.find)
	rpc.RegisterPerLibrary(registrar, mdbotv1.LibraryService_ServiceDesc, n.libraries.find)
	return nil
}

func (n *Node) listLibraries(ctx context.Context) (*mdbotv1.ListLibrariesResponse, error) {
	return mdbotv1.NewDirectoryServiceClient(n.conns[libraryService]).ListLibraries(ctx, &mdbotv1.ListLibrariesRequest{})
}

func (n *Node) startSearch(registrar grpc.ServiceRegistrar) error {
	settings := n.options.Settings
	stores, err := search.NewStores(search.StoresConfig{
		MeilisearchURL: settings.MeilisearchURL, MeilisearchKey: settings.MeilisearchKey, QdrantURL: settings.QdrantURL, QdrantKey: settings.QdrantKey,
	})
	if err != nil {
		return err
	}
	n.searches = newHosted(n.listLibraries, func(l *mdbotv1.Library) (instance[*search.Service], error) { return n.openSearch(l, stores), nil })
	n.closers = append(n.closers, stores.Close, n.searches.close)
	rpc.RegisterPerLibrary(registrar, mdbotv1.SearchService_ServiceDesc, n.searches.find)
	rpc.RegisterPerLibrary(registrar, mdbotv1.IndexPurgeService_ServiceDesc, n.findIndexPurges)
	return nil
}

func (n *Node) openSearch(l *mdbotv1.Library, stores *search.Stores) instance[*search.Service] {
	stateDir := filepath.Join(string(n.options.Home), "indexes", l.GetId())
	if n.directory != nil {
		stateDir = n.directory.Locate(l).StateDir
	}
	wakeups := n.buses.Of(l.GetId())
	service := search.New(search.Config{
		LibraryID: l.GetId(), LibraryName: l.GetName(), StateDir: stateDir, Stores: stores, Wakeups: wakeups,
		Networked: n.directory == nil || n.redis != nil || n.options.Settings.EmbedderAddress != "",
		Library:   mdbotv1.NewLibraryServiceClient(rpc.Bind(n.conns[libraryService], l.GetId())),
		Embedder:  mdbotv1.NewEmbedderServiceClient(n.conns[embedderService]),
	})
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	if n.options.Resident {
		running.Go(func() { service.Run(ctx) })
	}
	return instance[*search.Service]{service: service, close: func(removed bool) (err error) {
		stop()
		running.Wait()
		if removed {
			slog.Info("dropping the indexes of a library that was removed", "library", l.GetName())
			dropping, cancel := context.WithTimeout(context.Background(), dropTimeout)
			defer cancel()
			err = service.Drop(dropping)
		}
		return errors.Join(err, service.Close())
	}}
}
