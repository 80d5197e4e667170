package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

const (
	sessionTokenLifetime = time.Hour
	masterTokenLifetime  = 4 * time.Hour
)

// session is a driver's login. The server's mutex guards it.
type session struct {
	*account.Session
	id                          int
	token, masterToken          string
	tokenExpires, masterExpires time.Time
	executions                  []*execution // the latest, oldest first
	// alive ends at logout, and with it the session's statements.
	alive context.Context
	kill  context.CancelCauseFunc
}

// AddToken makes a token valid for a user: as an access token, an OAuth token, an OIDC workload
// identity token, or the secret of the OAuth client named like the user. A user that CREATE USER
// did not make has every privilege.
func (s *Server) AddToken(user, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.AddToken(user, "", token)
}

// AddRestrictedToken is AddToken for a token that opens one role. Its sessions cannot change their roles.
func (s *Server) AddRestrictedToken(user, role, token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.account.AddToken(user, role, token)
}

// ExpireTokens expires the session tokens in use. The driver gets error 390112 and renews its token.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sess := range s.sessions {
		sess.tokenExpires = time.Time{}
	}
}

// ExpireSessions expires master tokens too, so that error 390114 reaches the driver's caller.
func (s *Server) ExpireSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sess := range s.sessions {
		sess.tokenExpires, sess.masterExpires = time.Time{}, time.Time{}
	}
}

func (s *Server) login(r *http.Request) (map[string]any, error) {
	login, err := readLogin(r)
	if err != nil {
		return nil, err
	}
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.faults.LoginError != 0 {
		return nil, sferr.Numbered(s.faults.LoginError)
	}
	opened, err := s.account.Login(login, now)
	if err != nil {
		return nil, err
	}
	s.stats.Logins++
	sess := &session{Session: opened, id: s.stats.Logins, token: rand.Text(), masterToken: rand.Text()}
	sess.alive, sess.kill = context.WithCancelCause(s.alive)
	sess.extend(now)
	s.sessions[sess.token], s.sessions[sess.masterToken] = sess, sess
	return map[string]any{
		"token": sess.token, "validityInSeconds": sessionTokenLifetime.Seconds(),
		"masterToken": sess.masterToken, "masterValidityInSeconds": masterTokenLifetime.Seconds(),
		"sessionId": sess.id, "serverVersion": account.Version, "displayUserName": sess.User,
		"parameters": wireParameters(sess.Parameters),
		"sessionInfo": map[string]string{
			"databaseName": sess.Database, "schemaName": sess.Schema, "warehouseName": sess.Warehouse, "roleName": sess.Role,
		},
	}, nil
}

func readLogin(r *http.Request) (account.Login, error) {
	var body struct {
		Data struct {
			Account       string         `json:"ACCOUNT_NAME"`
			User          string         `json:"LOGIN_NAME"`
			Authenticator string         `json:"AUTHENTICATOR"`
			Password      string         `json:"PASSWORD"`
			Token         string         `json:"TOKEN"`
			Parameters    map[string]any `json:"SESSION_PARAMETERS"`
		} `json:"data"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	data, query := body.Data, r.URL.Query()
	login := account.Login{
		Account: data.Account, User: data.User, Authenticator: data.Authenticator, Password: data.Password, Token: data.Token,
		Role: query.Get("roleName"), Warehouse: query.Get("warehouse"), Database: query.Get("databaseName"), Schema: query.Get("schemaName"),
		Origin: origin(r), Parameters: map[string]string{},
	}
	for name, value := range data.Parameters {
		login.Parameters[strings.ToUpper(name)] = fmt.Sprint(value)
	}
	return login, err
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// wireParameters echoes session parameters with their types, as Snowflake does.
func wireParameters(parameters map[string]string) []map[string]any {
	var list []map[string]any
	for name, text := range parameters {
		var value any = text
		switch n, err := strconv.Atoi(text); {
		case name == queryTagParameter:
		case err == nil:
			value = n
		case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
			value = strings.EqualFold(text, "true")
		}
		list = append(list, map[string]any{"name": name, "value": value})
	}
	return list
}

func (sess *session) extend(now time.Time) {
	sess.tokenExpires, sess.masterExpires = now.Add(sessionTokenLifetime), now.Add(masterTokenLifetime)
}

func presentedToken(r *http.Request) string {
	return strings.Trim(strings.TrimPrefix(r.Header.Get("Authorization"), "Snowflake Token="), `"`)
}

// sessionOf returns the session whose unexpired token a request presents. The caller holds mu.
func (s *Server) sessionOf(r *http.Request, now time.Time) (*session, error) {
	token := presentedToken(r)
	switch sess := s.sessions[token]; {
	case sess == nil || sess.token != token:
		return nil, sferr.Numbered(sferr.SessionGone)
	case !now.Before(sess.tokenExpires):
		return nil, sferr.Numbered(sferr.TokenExpired)
	default:
		return sess, nil
	}
}

// renew gives the session token a new lease of life. It keeps its text, so that requests under way stay valid.
func (s *Server) renew(r *http.Request) (map[string]any, error) {
	now, token := s.now(), presentedToken(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	sess := s.sessions[token]
	if sess == nil || sess.masterToken != token {
		return nil, sferr.Numbered(sferr.SessionGone)
	}
	if !now.Before(sess.masterExpires) {
		return nil, sferr.Numbered(sferr.SessionExpired)
	}
	sess.extend(now)
	return map[string]any{
		"sessionToken": sess.token, "validityInSecondsST": sessionTokenLifetime.Seconds(),
		"masterToken": sess.masterToken, "validityInSecondsMT": masterTokenLifetime.Seconds(), "sessionId": sess.id,
	}, nil
}

// acknowledge answers heartbeats and telemetry.
func (s *Server) acknowledge(r *http.Request) (map[string]any, error) {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.sessionOf(r, now)
	return nil, err
}

// logout returns once the session's statements have let go of their warehouse.
func (s *Server) logout(r *http.Request) (map[string]any, error) {
	s.mu.Lock()
	sess := s.sessions[presentedToken(r)]
	if sess == nil {
		s.mu.Unlock()
		return nil, sferr.Numbered(sferr.SessionGone)
	}
	delete(s.sessions, sess.token)
	delete(s.sessions, sess.masterToken)
	sess.kill(sferr.Numbered(sferr.Canceled))
	executions := sess.executions
	s.mu.Unlock()
	for _, e := range executions {
		<-e.done
	}
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.alive.Err() != nil {
		return nil, nil // Closing has dropped everything.
	}
	return nil, s.account.Logout(sess.Session, now)
}

// serveOAuthToken stands in for an identity provider's client credentials grant.
func (s *Server) serveOAuthToken(w http.ResponseWriter, r *http.Request) {
	client, secret := r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		// What cannot be unescaped comes out empty, and is refused below.
		client, _ = url.QueryUnescape(user)
		secret, _ = url.QueryUnescape(password)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.PostFormValue("grant_type") != "client_credentials" || !s.account.Admits(client, secret) {
		writeJSON(w, http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
		return
	}
	token := rand.Text()
	s.account.AddToken(client, "", token)
	writeJSON(w, http.StatusOK, map[string]any{"access_token": token, "token_type": "Bearer"})
}
