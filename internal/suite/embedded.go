// Package suite wires the services together. It alone knows all of them, and how they reach each other.
package suite

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mdbot/mdbot/internal/config"
	"github.com/mdbot/mdbot/internal/events"
	"github.com/mdbot/mdbot/internal/rpc"
	mdbotv1 "github.com/mdbot/mdbot/proto/mdbot/v1"
	"github.com/mdbot/mdbot/services/embedder"
	"github.com/mdbot/mdbot/services/gateway"
	"github.com/mdbot/mdbot/services/library"
	"github.com/mdbot/mdbot/services/search"
)

// What the command line needs of the gateway.
type (
	// Result is the outcome of a tool call.
	Result = gateway.Result
	// Status is a library's size and health.
	Status = gateway.Status
)

// Failure is the result that carries an error.
func Failure(err error) Result { return gateway.Failure(err) }

// Tools describes every tool.
func Tools() []gateway.ToolSummary { return gateway.Tools() }

// The opening scan leaves the cores to a client's handshake for this long, unless a call needs it sooner.
const handshakeTime = 30 * time.Millisecond

// Options describes one run.
type Options struct {
	Home     config.Home
	Location config.Location
	Settings config.Settings
	Version  string
	// Resident processes scan, watch and index in the background. Others do only what a call needs.
	Resident bool
}

// Embedded is all services in this process, on one library.
type Embedded struct {
	*gateway.Gateway
	Library mdbotv1.LibraryServiceClient
	Search  mdbotv1.SearchServiceClient

	library    *library.Service
	search     *search.Service
	embedder   *embedder.Service
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Embed returns at once: no database is opened and no document read until it is needed.
func Embed(options Options) (*Embedded, error) {
	connection, wakeups := &rpc.InProcess{}, &events.Local{}
	e := &Embedded{Library: mdbotv1.NewLibraryServiceClient(connection), Search: mdbotv1.NewSearchServiceClient(connection)}
	var err error
	e.Gateway, err = gateway.New(gateway.Config{
		Library: e.Library, Search: e.Search, Version: options.Version,
		ReadOnly: options.Settings.ReadOnly, Tools: options.Settings.Tools, TruncateBytes: options.Settings.TruncateBytes,
	})
	if err != nil {
		return nil, err
	}
	e.library, err = library.New(library.Config{
		Folder: options.Location.Folder, StateDir: options.Location.StateDir,
		OwnDirs:   []string{string(options.Home), options.Home.LibrariesDir()},
		Protected: options.Settings.Protected, Watch: options.Resident, Wakeups: wakeups,
	})
	if err != nil {
		return nil, err
	}
	e.embedder = embedder.New(modelConfig(options.Settings))
	e.search = search.New(search.Config{
		StateDir: options.Location.StateDir, Library: e.Library, Embedder: mdbotv1.NewEmbedderServiceClient(connection), Wakeups: wakeups,
	})
	mdbotv1.RegisterEmbedderServiceServer(connection, e.embedder)
	mdbotv1.RegisterLibraryServiceServer(connection, e.library)
	mdbotv1.RegisterSearchServiceServer(connection, e.search)

	var ctx context.Context
	ctx, e.stop = context.WithCancel(context.Background())
	if options.Resident {
		e.background.Go(func() { e.search.Run(ctx) })
		time.AfterFunc(handshakeTime, e.library.Start)
	}
	return e, nil
}

// Close stops the background work and closes the stores.
func (e *Embedded) Close() error {
	defer e.embedder.Close()
	e.stop()
	libraryErr := e.library.Close()
	e.background.Wait()
	return errors.Join(libraryErr, e.search.Close())
}
