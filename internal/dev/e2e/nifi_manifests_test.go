package e2e_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// shippedEnvironments returns the variables that each manifest gives to snowgauge's container.
func shippedEnvironments(t *testing.T) map[string]map[string]string {
	read := func(path string, into any) {
		testkit.NoError(t, yaml.Unmarshal(testkit.Must(os.ReadFile(filepath.Join(checkoutDir, path))), into))
	}
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	read("examples/compose/compose.yml", &compose)
	type container struct {
		Env []struct{ Name, Value string }
	}
	var set struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	read("packaging/kubernetes/snowgauge.yml", &set)
	pod := map[string]string{}
	for _, variable := range set.Spec.Template.Spec.Containers[0].Env {
		pod[variable.Name] = variable.Value
	}
	return map[string]map[string]string{"Compose": compose.Services["snowgauge"].Environment, "Kubernetes": pod}
}

func TestNifiAndSlackPostsNeedTokensUnderTheShippedManifests(t *testing.T) {
	t.Parallel()
	for manifest, variables := range shippedEnvironments(t) {
		dir := nifiSite(t)
		var env []string
		for name, path := range variables {
			env = append(env, name+"="+filepath.Join(dir, filepath.Base(path)))
		}
		check := exec.Command(snowgaugeBinary(t), "check", "--offline")
		check.Dir, check.Env = dir, append(os.Environ(), env...)
		output, err := check.CombinedOutput()
		if err == nil {
			t.Errorf("%s: the config passes without tokens", manifest)
		}
		testkit.ExpectPhrases(t, string(output), "nifi.token_file is not set", "webhook.token", "openssl rand")

		testkit.WriteFile(t, dir, "nifi.token", "for-nifi\n")
		testkit.WriteFile(t, dir, "webhook.token", "for-alertmanager\n")
		e := exporterStart(t, dir, env)
		for _, c := range []struct {
			path, token string
			isAdmitted  bool
		}{
			{"bulletins", "", false}, {"bulletins", "for-alertmanager", false}, {"bulletins", "for-nifi", true},
			{"slack/alerts", "", false}, {"slack/alerts", "for-alertmanager", true},
		} {
			request := testkit.Must(http.NewRequest(http.MethodPost, e.receiverURL()+"/api/v1/"+c.path, strings.NewReader("[]")))
			request.Header.Set("Authorization", "Bearer "+c.token)
			if status, body := e.do(request); (status != http.StatusUnauthorized) != c.isAdmitted {
				t.Errorf("%s: %+v got %d %s", manifest, c, status, body)
			}
		}
	}
}
