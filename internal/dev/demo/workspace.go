package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
)

// Addresses take the place of those in examples/. Each is a host and port.
type Addresses struct {
	Sandbox       string
	Snowgauge     []string // the replicas to scrape
	Receiver, Raw string
	Alertmanager  string
}

// Workspace is a folder with a copy of examples/ and the rendered mixin, in which nothing but
// addresses and the stand-ins' secrets differs. It also holds the programs' data and logs.
type Workspace struct {
	Dir string
}

// Examples is the working directory of the programs, since Alertmanager looks for some secret files from there.
func (w Workspace) Examples() string { return filepath.Join(w.Dir, "examples") }

// Fill copies the files from checkout and points them at addresses and at in.
func (w Workspace) Fill(checkout string, addresses Addresses, in *standin.Server) error {
	for _, dir := range []string{"examples", "mixin/dist"} {
		if err := os.CopyFS(filepath.Join(w.Dir, dir), os.DirFS(filepath.Join(checkout, dir))); err != nil {
			return fmt.Errorf("copying %s (the demo runs at the top of a checkout): %w", filepath.Join(checkout, dir), err)
		}
	}
	examples := DefaultPorts()
	inBoth := []string{examples.Receiver.Address(), addresses.Receiver, examples.SMTP.Address(), in.SMTPAddress()}
	return errors.Join(
		w.readdress("examples/snowgauge.yml", append([]string{
			examples.Sandbox.Address(), addresses.Sandbox, examples.Raw.Address(), addresses.Raw, examples.Inbox.URL(), in.URL(),
		}, inBoth...)...),
		w.readdress("examples/prometheus.yml",
			examples.Snowgauge.Address(), strings.Join(addresses.Snowgauge, ", "),
			examples.Alertmanager.Address(), addresses.Alertmanager),
		w.readdress("examples/alertmanager.yml", inBoth...),
		w.writeQueryPage(),
		w.writeSecret("finops.url", in.WebhookURL("snowflake-alerts")),
		w.writeSecret("t2.url", in.WebhookURL("t2-alerts")),
		w.writeSecret("bot.token", standin.BotToken),
		w.writeSecret("smtp.password", standin.SMTPPassword),
		w.writeSecret("smtp-ca.pem", string(in.SMTPCertificate())),
	)
}

// readdress replaces pairs of old and new addresses. It fails when an old one is
// missing, since a file that was edited to name a real server must not be run.
func (w Workspace) readdress(file string, oldNew ...string) error {
	path := filepath.Join(w.Dir, file)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var settings strings.Builder
	for line := range strings.Lines(string(content)) {
		setting, _, _ := strings.Cut(line, "#")
		settings.WriteString(setting)
	}
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(settings.String(), oldNew[i]) {
			return fmt.Errorf("%s no longer has the address %s, which the demo replaces with its own", file, oldNew[i])
		}
	}
	return os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(content))), 0o600)
}

func (w Workspace) writeSecret(name, content string) error {
	return os.WriteFile(filepath.Join(w.Examples(), "secrets", name), []byte(content), 0o600)
}
