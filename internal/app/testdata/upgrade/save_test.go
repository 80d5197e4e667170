// This wrote the states beside it. To run it, copy this folder to cmd/snowgauge/testdata/upgrade
// in a checkout of 0.1.0, and this file to cmd/snowgauge, and run TestSaveForUpgrade there.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-kit/log"

	"github.com/snowgauge/snowgauge/internal/await"
	"github.com/snowgauge/snowgauge/internal/clock/clocktest"
	"github.com/snowgauge/snowgauge/internal/inbox"
	"github.com/snowgauge/snowgauge/internal/sandbox"
	"github.com/snowgauge/snowgauge/internal/sandbox/sandboxtest"
	"github.com/snowgauge/snowgauge/internal/state"
)

func TestSaveForUpgrade(t *testing.T) {
	for _, name := range []string{"idle", "retry", "interrupted", "refused"} {
		t.Run(name, func(t *testing.T) { saveForUpgrade(t, name) })
	}
}

func saveForUpgrade(t *testing.T, name string) {
	const folder, schedulers = "testdata/upgrade/", 4
	read := func(name string) string {
		text, err := os.ReadFile(folder + name)
		must(t, err)
		return string(text)
	}
	ten := time.Date(2026, 3, 10, 10, 0, 0, 0, time.UTC)
	clock, dir := clocktest.New(ten.Add(-20*time.Minute)), t.TempDir()
	account := sandboxtest.Start(t, sandbox.Options{Now: clock.Now})
	account.Run(read("account.sql"))
	listener, err := net.Listen("tcp", "127.0.0.1:19980")
	must(t, err)
	web := &http.Server{Handler: account}
	defer web.Close()
	go web.Serve(listener)
	in, err := inbox.Start("127.0.0.1:0", "127.0.0.1:0")
	must(t, err)
	defer in.Close()

	config := strings.NewReplacer("$INBOX", in.URL(), "$SMTP", in.SMTPAddress(), "$PASSWORD", inbox.SMTPPassword).Replace(read("snowgauge.yml"))
	must(t, os.WriteFile(filepath.Join(dir, "snowgauge.yml"), []byte(config), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "ca.pem"), in.SMTPCertificate(), 0o600))
	settings, err := (&options{configFile: filepath.Join(dir, "snowgauge.yml")}).loadSettings()
	must(t, err)
	db, err := state.Open(t.Context(), dir)
	must(t, err)
	defer db.Close()
	s := &server{settings: settings, storagePath: dir, db: db.DB, clock: clock, logger: log.NewLogfmtLogger(os.Stderr), slogger: slog.New(slog.DiscardHandler)}
	must(t, s.assemble(t.Context()))
	ctx, stop := context.WithCancel(t.Context())
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop()
	for _, task := range s.tasks {
		tasks.Go(func() { _ = task(ctx) })
	}

	clock.RunUntil(ten.Add(-time.Minute), schedulers)
	switch name {
	case "idle":
		clock.RunUntil(ten.Add(5*time.Minute), schedulers)
	case "retry":
		in.Fail("reports", inbox.Fault{Status: http.StatusServiceUnavailable})
		clock.RunUntil(ten.Add(30*time.Second), schedulers)
	case "interrupted":
		account.SetFaults(sandbox.Faults{Object: "ORDERS", Delay: time.Hour})
		clock.Set(ten)
		await.Until(t, "the claim", func() bool { return len(account.MustExec("SELECT 1 FROM REPORTS WHERE ISRUNNING")) == 1 })
		clock.AwaitSleepers(schedulers - 1)
	case "refused":
		clock.RunUntil(ten.Add(5*time.Minute), schedulers)
		account.ExpireSessions()
		account.SetFaults(sandbox.Faults{LoginError: 390100})
		clock.RunUntil(ten.Add(6*time.Hour+30*time.Minute), schedulers)
	}

	_, err = db.Exec("VACUUM INTO ?", folder+name+".db")
	must(t, err)
	must(t, exec.Command("gzip", "-9nf", folder+name+".db").Run())
	update := account.MustExec(`SELECT 'UPDATE REPORTS SET LASTSTARTDATETIME = ''' || LASTSTARTDATETIME || ''', ISRUNNING = ' || IFF(ISRUNNING, 'TRUE', 'FALSE') ||
		COALESCE(', LASTRUNDATETIME = ''' || TO_VARCHAR(LASTRUNDATETIME) || ''', LASTRUNSTATUS = ' || IFF(LASTRUNSTATUS, 'TRUE', 'FALSE') , '') AS S FROM REPORTS`)
	must(t, os.WriteFile(folder+name+".sql", fmt.Appendln(nil, update[0]["S"]), 0o644))
	t.Log(account.Stats(), len(in.Messages()))
}
