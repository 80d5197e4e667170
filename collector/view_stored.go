package collector

import (
	"bytes"
	"slices"
)

// viewRows is a view's values. A view that keeps more embeds it.
type viewRows struct {
	Rows []labeled `json:"rows"`
}

func (v viewRows) rows() []labeled { return v.Rows }

func (s snapshot) rowsOf(name string) []labeled {
	if values, hasRows := s[name].values.(interface{ rows() []labeled }); hasRows {
		return values.rows()
	}
	return nil
}

// decodeRowsAnd restores a viewRows, or what embeds one. Format 5 of the state has the bare list of rows.
func decodeRowsAnd[T any](stored []byte) (any, error) {
	if bytes.HasPrefix(stored, []byte("[")) {
		stored = slices.Concat([]byte(`{"rows":`), stored, []byte("}"))
	}
	return decodeAs[T](stored)
}
