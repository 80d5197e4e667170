// Package templates gives `snowgauge alertmanager-config` the notification templates in this folder.
package templates

import "embed"

// Files holds the *.tmpl files.
//
//go:embed *.tmpl
var Files embed.FS
