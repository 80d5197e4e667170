//go:build interop

package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// interopJavaRelease is the oldest on which NiFi 2.x runs.
const interopJavaRelease = 21

// interopFindJDK returns the home of a JDK that is new enough.
func interopFindJDK(t *testing.T) string {
	t.Helper()
	homes := []string{os.Getenv("JAVA_HOME")}
	if javac, err := exec.LookPath("javac"); err == nil {
		if javac, err = filepath.EvalSymlinks(javac); err == nil {
			homes = append(homes, filepath.Dir(filepath.Dir(javac)))
		}
	}
	for _, pattern := range []string{"/usr/lib/jvm/*", "/usr/java/*", "/opt/*jdk*", "/opt/java/*", "/opt/homebrew/opt/openjdk*",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home", "$HOME/.sdkman/candidates/java/*", "$HOME/.jdks/*"} {
		found, _ := filepath.Glob(os.ExpandEnv(pattern)) // a folder that cannot be read holds none
		homes = append(homes, found...)
	}
	for _, home := range homes {
		output, _ := exec.Command(filepath.Join(home, "bin", "javac"), "-version").Output() // without javac it is no JDK
		if version := regexp.MustCompile(`javac (\d+)`).FindSubmatch(output); version != nil {
			if release, _ := strconv.Atoi(string(version[1])); release >= interopJavaRelease {
				return home
			}
		}
	}
	t.Fatalf("NiFi 2.x needs a JDK %d or later, and none of %q is one: install one, and set JAVA_HOME to it", interopJavaRelease, homes)
	return ""
}

// interopNifiTask is Task in Send.java.
type interopNifiTask struct {
	URL       string `json:"url"`
	Transport string `json:"transport"`
	Compress  bool   `json:"compress"`
	CAFile    string `json:"caFile"`
	CertFile  string `json:"certFile"`
	KeyFile   string `json:"keyFile"`
}

// interopNifiResult is Result in Send.java.
type interopNifiResult struct {
	Error    string
	Warnings []string
}

// interopNifiClient is Send.java, running on one release of NiFi's client.
type interopNifiClient struct {
	process *exec.Cmd
	runs    *json.Encoder
	results *json.Decoder
}

// interopNifiStart has Maven fetch the release into .tools, unless it is there.
func interopNifiStart(t *testing.T, jdk, release string) *interopNifiClient {
	t.Helper()
	if _, err := exec.LookPath("mvn"); err != nil {
		t.Fatal("this test needs Apache Maven: install it, and put mvn on PATH")
	}
	tools, err := filepath.Abs("../../../.tools/interop-nifi")
	testkit.NoError(t, err)
	maven := exec.CommandContext(t.Context(), "mvn", "--batch-mode", "--quiet", "--strict-checksums", "--file=../../../interop/nifi/pom.xml",
		"-Dmaven.repo.local="+filepath.Join(tools, "repository"), "-Dnifi.version="+release)
	maven.Env = append(os.Environ(), "JAVA_HOME="+jdk)
	if output, err := maven.CombinedOutput(); err != nil {
		t.Fatalf("fetching NiFi %s: %v\n%s", release, err, output)
	}

	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	testkit.NoError(t, err)
	defer log.Close()
	process := exec.CommandContext(t.Context(), filepath.Join(jdk, "bin", "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-cp", filepath.Join(tools, release, "dependency", "*"), "../../../interop/nifi/Send.java")
	process.Stderr = log
	input, err := process.StdinPipe()
	testkit.NoError(t, err)
	output, err := process.StdoutPipe()
	testkit.NoError(t, err)
	testkit.NoError(t, process.Start())
	t.Cleanup(func() {
		_ = process.Wait() // the test's context has killed it
		if text, err := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the client's log (%v):\n%s", err, text)
		}
	})
	return &interopNifiClient{process, json.NewEncoder(input), json.NewDecoder(output)}
}

// run makes one transaction with a flowfile for each content, and cancels one without.
func (c *interopNifiClient) run(t *testing.T, task interopNifiTask, mimeType string, contents ...[]byte) (result interopNifiResult) {
	t.Helper()
	files := []string{}
	for _, content := range contents {
		file := filepath.Join(t.TempDir(), "content")
		testkit.NoError(t, os.WriteFile(file, content, 0o600))
		files = append(files, file)
	}
	defer time.AfterFunc(testkit.Patience, func() { _ = c.process.Process.Kill() }).Stop()
	testkit.NoError(t, c.runs.Encode(map[string]any{"task": task, "mimeType": mimeType, "files": files}))
	if err := c.results.Decode(&result); err != nil {
		t.Fatalf("%+v: the client has ended or hung: %v", task, err)
	}
	return result
}
