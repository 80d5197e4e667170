package account

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

const minKeyBits = 2048

// user is a user made with CREATE USER.
type user struct {
	name, loginName, password     string
	defaultRole, defaultWarehouse string
	email                         string
	parameters                    map[string]string
	keys                          [2]*rsa.PublicKey
	service, disabled             bool
	secondaryRoles                bool
}

func newUser(name string) user {
	return user{name: name, loginName: strings.ToUpper(name), secondaryRoles: true}
}

// with returns a copy of the user with the properties set.
func (u user) with(properties []dialect.Property) (*user, error) {
	for _, p := range properties {
		var err error
		switch p.Name {
		case "LOGIN_NAME":
			u.loginName = strings.ToUpper(p.Value)
		case "PASSWORD":
			u.password = p.Value
		case "DEFAULT_ROLE":
			u.defaultRole = p.Value
		case "DEFAULT_WAREHOUSE":
			u.defaultWarehouse = p.Value
		case "DEFAULT_SECONDARY_ROLES":
			u.secondaryRoles = strings.EqualFold(p.Value, "ALL")
		case "RSA_PUBLIC_KEY":
			u.keys[0], err = publicKey(p.Value)
		case "RSA_PUBLIC_KEY_2":
			u.keys[1], err = publicKey(p.Value)
		case "DISABLED":
			u.disabled, err = boolean(p)
		case "TYPE":
			u.service = strings.EqualFold(p.Value, "SERVICE")
			if !slices.Contains([]string{"PERSON", "SERVICE", "LEGACY_SERVICE"}, strings.ToUpper(p.Value)) {
				err = invalidValue(p)
			}
		case "EMAIL":
			u.email = p.Value
		case "COMMENT", "DISPLAY_NAME", "FIRST_NAME", "LAST_NAME", "MUST_CHANGE_PASSWORD":
		default:
			u.parameters, err = withParameter(u.parameters, p, kindUser)
		}
		if err != nil {
			return nil, err
		}
	}
	if u.service && u.password != "" {
		return nil, sferr.Compilation(sferr.InvalidProperty, "Cannot set PASSWORD on users with TYPE=SERVICE.")
	}
	return &u, nil
}

// publicKey reads the base64 of a PEM file without its first and last lines. Empty text is no key.
func publicKey(text string) (*rsa.PublicKey, error) {
	if text == "" {
		return nil, nil
	}
	if der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err == nil {
		parsed, _ := x509.ParsePKIXPublicKey(der)
		if key, ok := parsed.(*rsa.PublicKey); ok && key.N.BitLen() >= minKeyBits {
			return key, nil
		}
	}
	return nil, sferr.New(sferr.KeyRejected, "SQL execution error:\nNew public key rejected by current policy. Reason: 'Invalid Public key'")
}

func (r *request) alterUser() (*Plan, error) {
	optional := r.Accept("IF EXISTS")
	name, properties := r.Name(), r.changes()
	if err := r.End(); err != nil {
		return nil, err
	}
	if _, err := r.find(kindUser, name, ownership); err != nil {
		return unlessMissing("ALTER_USER", optional, err)
	}
	o := named(kindUser, name...)
	changed, err := r.users[o].with(properties)
	if err != nil {
		return nil, err
	}
	r.users[o] = changed
	return executed("ALTER_USER"), nil
}
