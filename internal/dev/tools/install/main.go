// Command install prints where Prometheus, Alertmanager and their tools are,
// after building those that are missing. Run it from the top of the checkout.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for _, program := range []string{tools.Alertmanager, tools.Amtool, tools.Prometheus, tools.Promtool} {
		path, err := tools.Find(ctx, ".", program, os.Stderr)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
