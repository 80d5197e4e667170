// Command mixin turns the mixin, or a file that imports and tunes it, into the
// rule file that Prometheus loads and the dashboards that Grafana does.
package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kingpin/v2"
)

func main() {
	app := kingpin.New("mixin", "Render the snowgauge mixin. Run it from the top of the checkout.")
	mixin := app.Flag("mixin", "The mixin, or a file that imports it and overrides _config.").Default("mixin/mixin.libsonnet").String()
	dir := app.Flag("out", "The folder to write alerts.yml, prometheusrule.yml and dashboards/ to.").Default("mixin/dist").String()
	kingpin.MustParse(app.Parse(os.Args[1:]))
	app.FatalIfError(write(*mixin, *dir), "")
}

func write(mixin, dir string) error {
	files, err := render(mixin)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(files[name]), 0o644); err != nil {
			return err
		}
		fmt.Println("Wrote", path)
	}
	return nil
}
