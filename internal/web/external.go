package web

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	toolkit "github.com/prometheus/exporter-toolkit/web"
	"go.yaml.in/yaml/v3"
)

// ExternalURL returns where people reach the pages, without a trailing slash. If none is given, it is this host's name
// with the port of the first listener. An error never repeats what was given, which may hold a password.
func ExternalURL(given string, flags *toolkit.FlagConfig) (url.URL, error) {
	if given == "" {
		return defaultURL(flags)
	}
	parsed, err := url.Parse(given)
	switch {
	case err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		return url.URL{}, errors.New("give a whole http or https URL, such as https://example.com/snowgauge")
	case parsed.User != nil:
		return url.URL{}, errors.New("leave out the user name and password: the URL is shown in metrics and in every alert")
	case strings.ContainsAny(given, "?#"):
		return url.URL{}, errors.New("leave out the part from ? or #: the paths of pages are added to the URL")
	}
	return url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimSuffix(path.Clean("/"+parsed.Path), "/")}, nil
}

func defaultURL(flags *toolkit.FlagConfig) (url.URL, error) {
	host, err := os.Hostname()
	if _, port, err := net.SplitHostPort((*flags.WebListenAddresses)[0]); err == nil {
		host = net.JoinHostPort(host, port)
	}
	if usesTLS(*flags.WebConfigFile) {
		return url.URL{Scheme: "https", Host: host}, err
	}
	return url.URL{Scheme: "http", Host: host}, err
}

// usesTLS leaves a bad file for Serve to report.
func usesTLS(webConfigFile string) bool {
	var config toolkit.Config
	text, err := os.ReadFile(webConfigFile)
	return err == nil && yaml.Unmarshal(text, &config) == nil && cmp.Or(config.TLSConfig.TLSCertPath, config.TLSConfig.TLSCert) != ""
}

// alsoUnder serves routes both with and without a prefix. So a proxy may strip it or not, and scrapes and probes
// need not know of it.
func alsoUnder(prefix string, routes *http.ServeMux) http.Handler {
	stripped := http.StripPrefix(prefix, routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, pattern := routes.Handler(r); {
		case pattern == "" && r.URL.Path == prefix:
			http.Redirect(w, r, r.URL.EscapedPath()+"/", http.StatusFound)
		case pattern == "" && strings.HasPrefix(r.URL.Path, prefix+"/"):
			stripped.ServeHTTP(w, r)
		default:
			routes.ServeHTTP(w, r)
		}
	})
}
