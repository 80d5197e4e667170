package snowflake

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/youmark/pkcs8"
)

// MinKeyBits is the smallest RSA key that Snowflake accepts.
const MinKeyBits = 2048

const convertHint = "convert it with: openssl pkcs8 -topk8 -v2 aes-256-cbc -in OLD -out NEW"

var pemBoundary = regexp.MustCompile(`[ \t]*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)`)

// parsePrivateKey's errors hold nothing of the key.
func parsePrivateKey(text, passphrase string) (*rsa.PrivateKey, error) {
	// In a variable or a YAML value, a key's line breaks often become spaces or the two characters \n.
	text = pemBoundary.ReplaceAllString(strings.ReplaceAll(text, `\n`, "\n"), "\n$1\n")
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errors.New("is not a whole PEM key, from -----BEGIN PRIVATE KEY----- to the END line; `snowgauge init` makes one")
	}

	var key any
	var err error
	switch block.Type {
	case "PRIVATE KEY":
		key, err = x509.ParsePKCS8PrivateKey(block.Bytes)
	case "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case "ENCRYPTED PRIVATE KEY":
		if passphrase == "" {
			return nil, errors.New("is encrypted; set private_key_passphrase_file")
		}
		if key, err = decryptKey(block.Bytes, passphrase); err != nil {
			return nil, errors.New("cannot be decrypted; check private_key_passphrase, and if that is right, " + convertHint)
		}
	case "PUBLIC KEY", "RSA PUBLIC KEY", "CERTIFICATE":
		return nil, errors.New("is a public key; give the private one, whose name usually ends in .p8")
	default:
		return nil, errors.New("is not a PKCS#8 key; " + convertHint)
	}
	if err != nil {
		return nil, errors.New("is damaged or in an old format; restore it, or " + convertHint)
	}

	rsaKey, isRSA := key.(*rsa.PrivateKey)
	if !isRSA || rsaKey.N.BitLen() < MinKeyBits {
		return nil, fmt.Errorf("must be an RSA key of at least %d bits; `snowgauge init` makes one", MinKeyBits)
	}
	return rsaKey, nil
}

func decryptKey(der []byte, passphrase string) (key any, err error) {
	// The library hands a damaged key's lengths straight to crypto/cipher, which panics on them.
	defer func() {
		if recover() != nil {
			err = errors.New("damaged key")
		}
	}()
	return pkcs8.ParsePKCS8PrivateKey(der, []byte(passphrase))
}
