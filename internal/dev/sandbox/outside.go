package sandbox

import (
	"net/http"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
)

// Mail is a message that SYSTEM$SEND_EMAIL accepted.
type Mail = account.Mail

// Listing is the output of a SHOW statement.
type Listing = account.Listing

// Mails returns the latest 1,000 messages that the account has sent, oldest first.
func (s *Server) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account.Mails()
}

// StagedFiles returns the files of a stage by path, as they are stored. The name is in full, as in SQL.
func (s *Server) StagedFiles(stage string) (map[string][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account.StagedFiles(stage)
}

// PutFile stores a file in a stage, in place of any at that path.
func (s *Server) PutFile(stage, path string, content []byte) error {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account.PutFile(stage, path, content, now)
}

// ReshapeShow has every later SHOW pass its output through reshape, which may change columns and rows at will,
// but must not call the Server. Nil restores the usual output.
func (s *Server) ReshapeShow(reshape func(*Listing)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.ReshapeShow(reshape)
}

func (s *Server) serveMails(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.Mails())
}

// servePresigned stands in for the cloud storage behind the stages.
func (s *Server) servePresigned(w http.ResponseWriter, r *http.Request) {
	now, query := s.now(), r.URL.Query()
	s.mu.Lock()
	content, status := s.account.Download(r.PathValue("stage"), r.PathValue("path"), query.Get("expires"), query.Get("signature"), now)
	s.mu.Unlock()
	if status != http.StatusOK {
		http.Error(w, http.StatusText(status), status)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(content) // It fails only if the client has gone.
}
