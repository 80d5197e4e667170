package cli

import (
	"io"
	"log/slog"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	sloggokit "github.com/tjhop/slog-gokit"
)

// logOptions are --log.level and --log.format.
type logOptions struct{ level, format string }

// addLogFlags registers the flags on parser.
func addLogFlags(parser *kingpin.Application) *logOptions {
	o := &logOptions{}
	parser.Flag("log.level", "Least severity to log: debug, info, warn or error.").Default("info").EnumVar(&o.level, "debug", "info", "warn", "error")
	parser.Flag("log.format", "Format of the log: logfmt or json.").Default("logfmt").EnumVar(&o.format, "logfmt", "json")
	return o
}

// New returns a logger that writes to out, and its twin for the libraries that want slog.
func (o *logOptions) New(out io.Writer) (log.Logger, *slog.Logger) {
	logger := log.NewLogfmtLogger(log.NewSyncWriter(out))
	if o.format == "json" {
		logger = log.NewJSONLogger(log.NewSyncWriter(out))
	}
	logger = level.NewFilter(logger, level.Allow(level.ParseDefault(o.level, level.InfoValue())))
	return log.With(logger, slog.TimeKey, log.DefaultTimestamp), slog.New(sloggokit.NewGoKitHandler(logger, slog.LevelDebug))
}
