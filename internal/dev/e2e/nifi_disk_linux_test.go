package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of its files makes the kernel fail snowgauge's writes halfway, as a full disk does.
func TestNifiCommitsAreRefusedWhileWritesFail(t *testing.T) {
	t.Parallel()
	dir, nodes := nifiSite(t), nifiNodes()
	e := exporterStart(t, dir, nil)
	nifiFinish(t, e, nodes)
	before := e.scrape().Only("nifi_")

	writeAhead, err := os.Stat(filepath.Join(dir, "data", "snowgauge.db-wal"))
	if err != nil {
		t.Fatal(err)
	}
	limitFiles := func(bytes uint64) {
		if err := unix.Prlimit(e.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	limitFiles(uint64(writeAhead.Size()) + 50_000)
	for _, n := range nodes {
		if err := n.sendNext(t.Context(), e.receiverURL()); err == nil {
			t.Errorf("a commit over %s was acknowledged", n.transport)
		} else {
			wantPhrases(t, "the refusal", err.Error(), "cannot store the records")
		}
	}
	e.scrape().Expect(t, "nifi_", before)

	limitFiles(unix.RLIM_INFINITY)
	nifiFinish(t, e, nodes)
	e.stop(os.Kill)
	nifiFinish(t, exporterStart(t, dir, nil), nodes)
}
