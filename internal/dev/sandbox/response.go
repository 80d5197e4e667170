package sandbox

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
)

// describe adds the result to a response. As from Snowflake, a query's rows come in Arrow,
// all but the first chunk by download, and those of other statements in JSON.
func (res *result) describe(data map[string]any, r *http.Request) {
	data["statementTypeId"] = statementTypeID(res.queryType)
	data["rowtype"] = rowType(res.Columns)
	if res.chunks == nil {
		data["queryResultFormat"], data["rowset"] = "json", jsonRowSet(res.Result)
		data["total"], data["returned"] = len(res.Rows), len(res.Rows)
		return
	}
	total := res.chunks[0].rows
	var downloads []map[string]any
	for i, c := range res.chunks[1:] {
		total += c.rows
		downloads = append(downloads, map[string]any{
			"url":      fmt.Sprintf("%s/results/%s/%d", origin(r), res.queryID, i+1),
			"rowCount": c.rows, "uncompressedSize": c.size, "compressedSize": c.size,
		})
	}
	data["queryResultFormat"], data["rowsetbase64"] = "arrow", base64.StdEncoding.EncodeToString(res.first)
	data["total"], data["returned"], data["chunks"] = total, total, downloads
}

// statementTypeID tells the driver whether a result counts changed rows.
func statementTypeID(queryType string) int {
	switch queryType {
	case "SELECT":
		return 0x1000
	case "INSERT":
		return 0x3100
	case "UPDATE":
		return 0x3200
	case "DELETE":
		return 0x3300
	case "UNLOAD":
		return 0x3700
	case "SHOW":
		return 0x4400
	}
	return 0x6000
}

func rowType(columns []dialect.Column) []map[string]any {
	const maxTextLength = 16 << 20
	var described []map[string]any
	for _, c := range columns {
		d := map[string]any{"name": c.Name, "type": c.Kind, "nullable": true}
		switch c.Kind {
		case dialect.Fixed:
			d["precision"], d["scale"] = c.Precision, c.Scale
		case dialect.Text, dialect.Binary:
			d["length"], d["byteLength"] = maxTextLength, maxTextLength
		case dialect.Time, dialect.TimestampNTZ, dialect.TimestampLTZ, dialect.TimestampTZ:
			d["scale"] = timeScale
		}
		described = append(described, d)
	}
	return described
}

func jsonRowSet(result account.Result) [][]any {
	rows := make([][]any, len(result.Rows))
	for i, row := range result.Rows {
		for _, value := range row {
			switch v := value.(type) {
			case int64:
				value = strconv.FormatInt(v, 10)
			case float64, bool:
				value = fmt.Sprint(v)
			case time.Time:
				value = fmt.Sprintf("%d.%09d", v.Unix(), v.Nanosecond())
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}
