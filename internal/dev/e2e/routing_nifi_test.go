package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestRoutingTellsOfANifiThatWasNeverAdmittedAndWhy(t *testing.T) {
	t.Parallel()
	site := newRoutingSite(t)
	site.edit("snowgauge.yml", `(?m)^nifi:`, "nifi:\n  token: the-right-one")
	site.edit(rulesFile, `>= 180\b`, ">= 2") // seconds from the first refusal to the last
	site.generate("--block-kit")
	site.startAll()
	const told = "keeps refusing what 127.0.0.1 sends as NiFi (token), so NiFi's errors may raise no alert. Have it send the token in nifi.token_file."
	testkit.Await(t, "the alert", func() bool {
		post := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, site.receiver.URL()+"/api/v1/bulletins", strings.NewReader("[]")))
		post.Header.Set("Authorization", "Bearer an-old-one")
		response, err := http.DefaultClient.Do(post)
		testkit.NoError(t, err)
		defer response.Body.Close()
		return site.find(defaultChannel, told) != nil
	})
	site.awaitAt(defaultAddress, told)
}
