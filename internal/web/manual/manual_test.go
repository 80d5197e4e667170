package manual_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/web/manual"
)

// site has the manual behind a proxy that strips /gauge.
func site(t *testing.T) (get func(path string) string) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(http.ResponseWriter, *http.Request) {})
	manual.Mount(routes)
	fetched := map[string]string{}
	return func(path string) string {
		if _, found := fetched[path]; !found {
			answer := httptest.NewRecorder()
			http.StripPrefix("/gauge", routes).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
			if fetched[path] = answer.Body.String(); answer.Code != http.StatusOK {
				t.Errorf("%s gives %d", path, answer.Code)
			}
		}
		return fetched[path]
	}
}

func TestEveryAlertHasItsAnchor(t *testing.T) {
	rules := string(testkit.Must(os.ReadFile("../../../mixin/dist/alerts.yml")))
	alerts := regexp.MustCompile(`(?m)^[ -]*"?alert"?: "?(\w+)`).FindAllStringSubmatch(rules, -1)
	if len(alerts) < 30 {
		t.Fatalf("found only %d alerts", len(alerts))
	}
	page := site(t)("/gauge/runbooks")
	for _, alert := range alerts {
		if heading := `id="` + strings.ToLower(alert[1]) + `">` + alert[1] + "<"; strings.Count(page, heading) != 1 {
			t.Errorf("the runbooks lack %s", heading)
		}
	}
	testkit.ExpectPhrases(t, page, "<title>Runbooks · snowgauge</title>", "<table>", `<code class="language-sql">`)
}

func TestNoLinkIsDead(t *testing.T) {
	get, links := site(t), regexp.MustCompile(`<(?:a href|img src)="([^"]*)"`)
	seen := map[string]bool{"/gauge/runbooks": true}
	for queue := []string{"/gauge/runbooks"}; len(queue) > 0; queue = queue[1:] {
		for _, link := range links.FindAllStringSubmatch(get(queue[0]), -1) {
			target := testkit.Must((&url.URL{Path: queue[0]}).Parse(link[1]))
			if target.IsAbs() {
				continue
			}
			if page := get(target.Path); target.Fragment != "" && !strings.Contains(page, ` id="`+target.Fragment+`"`) {
				t.Errorf("%s links to %s, which has no such section", queue[0], link[1])
			}
			if !seen[target.Path] {
				seen[target.Path], queue = true, append(queue, target.Path)
			}
		}
	}
	if !seen["/gauge/"] || !seen["/gauge/docs/configuration"] {
		t.Errorf("the runbooks lead only to %v", seen)
	}
	// The changelog is not served.
	testkit.ExpectPhrases(t, get("/gauge/docs/operations"), "Read the changelog, ")
}
