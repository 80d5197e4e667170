// Package logging builds the process's logger from its flags.
package logging

import (
	"io"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	sloggokit "github.com/tjhop/slog-gokit"
)

// Options are --log.level and --log.format.
type Options struct{ level, format string }

// AddFlags registers the flags on app.
func AddFlags(app *kingpin.Application) *Options {
	o := &Options{}
	app.Flag("log.level", "Least severity to log: debug, info, warn or error.").Default("info").EnumVar(&o.level, "debug", "info", "warn", "error")
	app.Flag("log.format", "Format of the log: logfmt or json.").Default("logfmt").EnumVar(&o.format, "logfmt", "json")
	return o
}

// New returns a logger that writes to out.
func (o *Options) New(out io.Writer) log.Logger {
	return log.With(o.filtered(out), "ts", log.DefaultTimestampUTC)
}

func (o *Options) filtered(out io.Writer) log.Logger {
	logger := log.NewLogfmtLogger(log.NewSyncWriter(out))
	if o.format == "json" {
		logger = log.NewJSONLogger(log.NewSyncWriter(out))
	}
	return level.NewFilter(logger, level.Allow(level.ParseDefault(o.level, level.InfoValue())))
}

// Slog adapts a logger for the libraries that want one of slog's.
func Slog(logger log.Logger) *slog.Logger {
	return slog.New(sloggokit.NewGoKitHandler(logger, slog.LevelDebug))
}
