package config

import (
	"os"
	"path/filepath"
)

// DefaultToFileIn gives a secret that is not set the file that an environment variable names, if any.
// That is how a manifest requires one of a config that it does not hold.
func (s *Secret) DefaultToFileIn(variable string, report Report, name string) {
	path := os.Getenv(variable)
	if s.IsSet() || path == "" {
		return
	}
	var err error
	if s.file, err = filepath.Abs(path); err == nil {
		_, err = s.Read()
	}
	if err != nil {
		report("", "%s is not set, so the file in %s applies: %v; make it with `openssl rand -hex 32`", name+fileSuffix, variable, err)
	}
}
