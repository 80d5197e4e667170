package sandbox_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func publicDER(key *rsa.PrivateKey) []byte { return must(x509.MarshalPKIXPublicKey(&key.PublicKey)) }

func wantLogin(t *testing.T, what string, cfg gosnowflake.Config, code int) {
	t.Helper()
	_, err := tryLogin(t, cfg)
	wantCode(t, what, err, code)
}

func TestKeyPairLogin(t *testing.T) {
	key, other := must(rsa.GenerateKey(rand.Reader, 2048)), must(rsa.GenerateKey(rand.Reader, 2048))
	a := start(t)
	cfg := createdUser(a)
	cfg.Authenticator, cfg.Password, cfg.PrivateKey = gosnowflake.AuthTypeJwt, "", key
	wantLogin(t, "no key registered", cfg, 390144)

	a.Run(`ALTER USER GAUGE UNSET PASSWORD;
		ALTER USER GAUGE SET TYPE = SERVICE RSA_PUBLIC_KEY = '` + base64.StdEncoding.EncodeToString(publicDER(key)) + `'`)
	s := login(t, cfg)
	s.wantRows(t, "GAUGE|GAUGE|GAUGE_WH", "SELECT CURRENT_USER(), CURRENT_ROLE(), CURRENT_WAREHOUSE()")
	s.wantCode(t, 3001, "CREATE DATABASE MINE")

	wrongKey, wrongUser := cfg, cfg
	wrongKey.PrivateKey, wrongUser.User = other, "nobody"
	wantLogin(t, "another key", wrongKey, 390144)
	wantLogin(t, "another user", wrongUser, 390144)

	// The driver signs only sound tokens, so the unsound ones are posted without it.
	digest := sha256.Sum256(publicDER(key))
	fingerprint := ".SHA256:" + base64.StdEncoding.EncodeToString(digest[:])
	for name, c := range map[string]struct {
		signer          *rsa.PrivateKey
		subject, issuer string
		validFor        time.Duration
		code            string
	}{
		"sound":               {key, "ACME.GAUGE", "ACME.GAUGE" + fingerprint, time.Minute, ""},
		"signed by another":   {other, "ACME.GAUGE", "ACME.GAUGE" + fingerprint, time.Minute, "390144"},
		"wrong fingerprint":   {key, "ACME.GAUGE", "ACME.GAUGE.SHA256:AAAA", time.Minute, "390144"},
		"for another account": {key, "OTHER.GAUGE", "OTHER.GAUGE" + fingerprint, time.Minute, "390144"},
		"expired":             {key, "ACME.GAUGE", "ACME.GAUGE" + fingerprint, -time.Minute, "390144"},
	} {
		claims := jwt.MapClaims{"sub": c.subject, "iss": c.issuer, "exp": time.Now().Add(c.validFor).Unix()}
		token := must(jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(c.signer))
		var reply struct{ Code string }
		post(t, a.URL+"/session/v1/login-request", `{"data":{"ACCOUNT_NAME":"acme","AUTHENTICATOR":"SNOWFLAKE_JWT","TOKEN":"`+token+`"}}`, &reply)
		if reply.Code != c.code {
			t.Errorf("%s: got code %q, want %q", name, reply.Code, c.code)
		}
	}

	a.Run(`ALTER USER GAUGE SET RSA_PUBLIC_KEY_2 = '` + base64.StdEncoding.EncodeToString(publicDER(other)) + `'`)
	wantLogin(t, "the second key", wrongKey, 0)
	a.Run(`ALTER USER GAUGE SET DISABLED = TRUE`)
	wantLogin(t, "disabled", cfg, 390101)
}

func TestTokenLogins(t *testing.T) {
	a := start(t)
	base := createdUser(a)
	base.Password = ""
	for name, c := range map[string]struct {
		use     func(cfg *gosnowflake.Config, token string)
		refusal int
	}{
		"access token": {func(cfg *gosnowflake.Config, token string) {
			cfg.Authenticator, cfg.Token = gosnowflake.AuthTypePat, token
		}, 394400},
		"token as password": {func(cfg *gosnowflake.Config, token string) { cfg.Password = token }, 390100},
		"OAuth": {func(cfg *gosnowflake.Config, token string) {
			cfg.Authenticator, cfg.Token, cfg.User = gosnowflake.AuthTypeOAuth, token, ""
		}, 390303},
	} {
		token := rand.Text()
		cfg := base
		c.use(&cfg, token)
		wantLogin(t, name, cfg, c.refusal)
		a.AddToken("gauge", token)
		login(t, cfg).wantRows(t, "GAUGE|GAUGE", "SELECT CURRENT_USER(), CURRENT_ROLE()")
	}

	cfg := base
	cfg.Authenticator, cfg.Token = gosnowflake.AuthTypePat, "theirs"
	a.AddToken("another", "theirs")
	wantLogin(t, "another user's token", cfg, 394400)

	cfg = base
	cfg.Authenticator, cfg.OauthTokenRequestURL = gosnowflake.AuthTypeOAuthClientCredentials, a.URL+"/oauth/token-request"
	cfg.OauthClientID, cfg.OauthClientSecret, cfg.Role = "gauge", "s3cret+/", "gauge"
	cfg.ClientStoreTemporaryCredential = gosnowflake.ConfigBoolFalse
	if _, err := tryLogin(t, cfg); err == nil {
		t.Error("an unknown OAuth client logged in")
	}
	a.AddToken("gauge", "s3cret+/")
	login(t, cfg).wantRows(t, "GAUGE", "SELECT CURRENT_USER()")
}

// The driver sends a workload identity only to Snowflake's own hosts, so its request is posted without it.
func TestWorkloadIdentityLogin(t *testing.T) {
	a := start(t)
	a.AddToken("gauge", "known")
	for token, code := range map[string]string{"known": "", "unknown": "394700"} {
		var reply struct{ Code string }
		post(t, a.URL+"/session/v1/login-request", `{"data":{"AUTHENTICATOR":"WORKLOAD_IDENTITY","PROVIDER":"OIDC","TOKEN":"`+token+`"}}`, &reply)
		if reply.Code != code {
			t.Errorf("%s token: got code %q, want %q", token, reply.Code, code)
		}
	}
}

func TestWrongPasswordsLockTheUser(t *testing.T) {
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	right := createdUser(a)
	wrong := right
	wrong.Password = "guess"
	fail := func(times int) {
		for range times {
			wantLogin(t, "wrong password", wrong, 390100)
		}
	}
	fail(4)
	wantLogin(t, "after four", right, 0)
	fail(5)
	wantLogin(t, "after five", right, 390102)
	wantLogin(t, "another user", config(a), 0)
	clock.Set(earlyMorning().Add(15 * time.Minute))
	wantLogin(t, "a quarter of an hour later", right, 0)
	if stats := a.Stats(); stats.Logins != 3 || stats.LoginAttempts != 13 {
		t.Errorf("got %+v, want 3 logins of 13", stats)
	}
}

func TestRoleAndWarehouseAtLogin(t *testing.T) {
	a := start(t)
	base := createdUser(a)
	a.Run(`CREATE WAREHOUSE "other"`)

	cfg := base
	cfg.Role = "SYSADMIN"
	wantLogin(t, "role not granted", cfg, 390189)

	cfg = base
	cfg.Warehouse = `"other"`
	wantLogin(t, "warehouse not granted", cfg, 390201)
	cfg.ValidateDefaultParameters = gosnowflake.ConfigBoolFalse
	login(t, cfg).wantCode(t, 606, usageQuery)

	cfg = config(a)
	cfg.Role, cfg.Warehouse = "anything", `"other"`
	login(t, cfg).wantRows(t, "ANYTHING|other", "SELECT CURRENT_ROLE(), CURRENT_WAREHOUSE()")
	cfg.Warehouse = ""
	login(t, cfg).wantCode(t, 606, usageQuery)
}

func TestTimeZones(t *testing.T) {
	a := testkit.StartSandbox(t, sandbox.Options{Now: earlyMorning, TimeZone: "Asia/Tokyo"})
	cfg := config(a)
	tokyo := login(t, cfg)
	cfg.Params = map[string]*string{"timezone": new("UTC")}
	utc := login(t, cfg)
	const query = "SELECT CURRENT_TIMESTAMP(), HOUR(CURRENT_TIMESTAMP())"
	tokyo.wantRows(t, "2026-12-31T12:04:05+09:00|12", query)
	utc.wantRows(t, "2026-12-31T03:04:05Z|3", query)
	utc.wantCode(t, 0, "ALTER SESSION SET TIMEZONE = 'Europe/Madrid'")
	utc.wantRows(t, "2026-12-31T04:04:05+01:00|4", query)
}

func TestExpiry(t *testing.T) {
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	s := login(t, config(a))
	a.ExpireTokens()
	s.wantCode(t, 0, "SELECT 'renewed'")
	for _, idle := range []time.Duration{3 * time.Hour, 3 * time.Hour} {
		clock.Advance(idle)
		s.wantCode(t, 0, "SELECT 'renewed by age'")
	}
	clock.Advance(4 * time.Hour)
	s.wantCode(t, 390114, "SELECT 'idle too long'")

	s = login(t, config(a))
	if stats := a.Stats(); stats.Logins != 2 || stats.OpenSessions != 1 || stats.Statements != 3 {
		t.Errorf("got %+v, want 2 logins, 1 open session and 3 statements", stats)
	}
	a.ExpireSessions()
	s.wantCode(t, 390114, "SELECT 'expired'")
}
