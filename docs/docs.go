// Package docs puts the manual into the binary, which serves it, so that an alert's links always lead somewhere.
package docs

import "embed"

// Files are the pages.
//
//go:embed *.md
var Files embed.FS
