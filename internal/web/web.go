// Package web is the listener for metrics, health, the pages and reloading.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	toolkit "github.com/prometheus/exporter-toolkit/web"
)

// Pages is what the listener serves.
type Pages struct {
	Metrics prometheus.Gatherer
	// Mount adds the pages that people read.
	Mount func(*http.ServeMux)
	// Prefix is the path of the external URL.
	Prefix string
	// Reload is nil unless POST /-/reload is enabled.
	Reload func(context.Context) error
}

func (p Pages) serveReload(w http.ResponseWriter, r *http.Request) {
	if p.Reload == nil {
		http.Error(w, "Start snowgauge with --web.enable-lifecycle, or send it SIGHUP.", http.StatusForbidden)
	} else if err := p.Reload(r.Context()); err != nil {
		http.Error(w, "The config was not reloaded: "+err.Error(), http.StatusInternalServerError)
	}
}

// Serve answers until ctx is done. It calls listening once every address is open.
func Serve(ctx context.Context, flags *toolkit.FlagConfig, pages Pages, logger *slog.Logger, listening func()) error {
	if err := toolkit.Validate(*flags.WebConfigFile); err != nil {
		return fmt.Errorf("--web.config.file: %w", err)
	}
	errorLog := slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	mux := http.NewServeMux()
	pages.Mount(mux)
	mux.Handle("POST /-/reload", http.NewCrossOriginProtection().Handler(http.HandlerFunc(pages.serveReload)))
	// One bad series must not hide the others.
	metrics := promhttp.HandlerFor(pages.Metrics, promhttp.HandlerOpts{ErrorLog: errorLog, ErrorHandling: promhttp.ContinueOnError})
	mux.Handle("GET /metrics", &scrapes{metrics: metrics})
	// This listener opens last, so whatever answers is ready.
	for _, state := range []string{"healthy", "ready"} {
		mux.HandleFunc("GET /-/"+state, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "snowgauge is %s.\n", state) })
	}

	listening = sync.OnceFunc(listening)
	server := &http.Server{
		Handler:           alsoUnder(pages.Prefix, mux),
		ErrorLog:          errorLog,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       5 * time.Minute,
		// The toolkit opens all addresses before it serves any, and gives no other sign of it.
		BaseContext: func(net.Listener) context.Context {
			listening()
			return context.WithoutCancel(ctx)
		},
	}
	return Run(ctx, server, func() error {
		return fmt.Errorf("--web.listen-address: %w", toolkit.ListenAndServe(server, flags, logger))
	})
}

const shutdownTimeout = 5 * time.Second

// Run calls serve, which starts server, and shuts that down when ctx is done.
func Run(ctx context.Context, server *http.Server, serve func() error) error {
	failed := make(chan error, 1)
	go func() { failed <- serve() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
