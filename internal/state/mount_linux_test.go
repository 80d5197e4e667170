//go:build interop

package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// smallDisk mounts a disk of 512 KiB, in a process that is bound by files' permissions. It returns "" in the parent.
func smallDisk(t *testing.T) (dir string) {
	t.Helper()
	if !inChild(t, &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}) {
		return ""
	}
	dir = t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=512k"); err != nil {
		t.Fatalf("cannot mount: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, 0)) })
	return dir
}

// The room grows a page at a time, so that each step of opening and migrating is the one to fail.
func TestInteropAFullDiskIsNamedAtEveryStep(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	dir, filler := filepath.Join(disk, "data"), filepath.Join(disk, "filler")
	for _, steps := range [][]string{{createNotes}, {createNotes}, {createNotes, addAuthor}} {
		if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
		for pages := 0; ; pages++ {
			db, err := open(t.Context(), dir, formats(steps...))
			if err == nil {
				must(t, db.Close())
				if pages == 0 {
					t.Errorf("format %d needed no room", len(steps))
				}
				break
			}
			wantHint(t, fmt.Sprintf("format %d with %d pages", len(steps), pages), err, "the disk is full")
			info, err := os.Stat(filler)
			must(t, err)
			must(t, os.Truncate(filler, info.Size()-int64(os.Getpagesize())))
		}
		must(t, os.Remove(filler))
		if got := ask(t, dir, formats(steps...), "SELECT group_concat(text) FROM notes"); got != "kept" {
			t.Errorf("with room again: %q", got)
		}
	}
}

func TestInteropADiskThatMayNotBeWrittenIsNamed(t *testing.T) {
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	ask(t, dir, formats(createNotes), "SELECT 1")
	want := func(when, hint string) {
		_, err := Open(t.Context(), dir)
		wantHint(t, when, err, hint)
		_, err = OpenAsIs(t.Context(), dir)
		wantHint(t, when+", as it is", err, hint)
	}
	for _, path := range []string{dir, filepath.Join(dir, fileName)} {
		must(t, os.Chmod(path, 0o500))
		want(path, "permission to write")
		must(t, os.Chmod(path, 0o700))
	}
	must(t, unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	want("read-only", "the disk is read-only")
}
