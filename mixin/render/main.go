// Command render turns the mixin, or a file that imports and tunes it, into the
// rule file that Prometheus loads.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kingpin/v2"
)

func main() {
	app := kingpin.New("render", "Render the snowgauge mixin. Run it from the top of the checkout.")
	mixin := app.Flag("mixin", "The mixin, or a file that imports it and overrides _config.").Default("mixin/mixin.libsonnet").String()
	dir := app.Flag("out", "The folder to write alerts.yml to.").Default("mixin/dist").String()
	kingpin.MustParse(app.Parse(os.Args[1:]))
	app.FatalIfError(write(*mixin, *dir), "")
}

func write(mixin, dir string) error {
	alerts, err := renderAlerts(mixin)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	path := filepath.Join(dir, "alerts.yml")
	if err := os.WriteFile(path, alerts, 0o644); err != nil {
		return err
	}
	fmt.Println("Wrote", path)
	return nil
}
