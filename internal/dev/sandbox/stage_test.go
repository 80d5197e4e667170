package sandbox_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const (
	plainCSV   = ` FILE_FORMAT = (TYPE = CSV COMPRESSION = NONE FIELD_OPTIONALLY_ENCLOSED_BY = '"' NULL_IF = ()) HEADER = TRUE SINGLE = TRUE`
	awkwardRow = `(SELECT -1.50::NUMBER(9,2) AS n, 'a,"b"\\' AS "odd ""name", NULL AS nothing, '2026-01-02 03:04:05.678901'::TIMESTAMP AS at)`
)

// wantFiles compares a stage with want, in which a gzipped file is "gzip:" and its text, and a query's id is ID.
func wantFiles(t *testing.T, a *testkit.Sandbox, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path, content := range a.Files("d.public.s") {
		if reader, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
			if content, err = io.ReadAll(reader); err != nil {
				t.Fatal(err)
			}
			content = append([]byte("gzip:"), content...)
		}
		got[regexp.MustCompile(`[0-9a-f-]{36}`).ReplaceAllString(path, "ID")] = string(content)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func startWithStage(t *testing.T) (*testkit.Sandbox, *session) {
	t.Helper()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE STAGE s; GRANT READ, WRITE ON STAGE s TO reader`)
	return a, login(t, cfg)
}

func TestUnloadingCSVHasSnowflakesDefaults(t *testing.T) {
	t.Parallel()
	a, s := startWithStage(t)
	s.wantCode(t, 0, `COPY INTO @s/default.csv FROM `+awkwardRow)
	s.wantCode(t, 0, `COPY INTO @d.public.s/single.csv FROM `+awkwardRow+` SINGLE = TRUE`)
	s.wantRows(t, "1|76|76", `COPY INTO '@D.PUBLIC.S/a b/plain.csv' FROM `+awkwardRow+plainCSV)
	s.wantRows(t, "0|0|0", `COPY INTO @s/none.csv FROM (SELECT 1 AS n WHERE FALSE)`+plainCSV)
	s.wantRows(t, "data_0_0_0.csv|4|2;data_0_0_1.csv|2|1", `COPY INTO @s/split/ FROM (SELECT SEQ4() FROM TABLE(GENERATOR(ROWCOUNT => 3)) ORDER BY 1 DESC)
		FILE_FORMAT = (COMPRESSION = NONE) MAX_FILE_SIZE = 4 DETAILED_OUTPUT = TRUE`)
	for statement, code := range map[string]int{
		`COPY INTO @s/single.csv FROM (SELECT 1) SINGLE = TRUE`:                    1030,
		`COPY INTO @s/big.csv FROM (SELECT 1) SINGLE = TRUE MAX_FILE_SIZE = 1`:     100112,
		`COPY INTO @s/big.csv FROM (SELECT 1) MAX_FILE_SIZE = 5368709121`:          1008,
		`COPY INTO @s/empty.csv FROM (SELECT '')`:                                  100112,
		`COPY INTO @s/x FROM (SELECT 1) FILE_FORMAT = (DELIMITER = ',')`:           1420,
		`COPY INTO @s/x FROM (SELECT 1;)`:                                          8,
		`COPY INTO @s/x FROM (SELECT 1) FILE_FORMAT = (TYPE = JSON)`:               2,
		`COPY INTO @s/x FROM (SELECT 1 AS n) PARTITION BY n OVERWRITE = TRUE`:      1008,
		`COPY INTO @s/x FROM (SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY)`: 2003,
	} {
		s.wantCode(t, code, statement)
	}
	const escaped = `gzip:-1.50,a\,"b"\\,\N,2026-01-02 03:04:05.678` + "\n"
	wantFiles(t, a, map[string]string{
		"default.csv_0_0_0.csv.gz": escaped,
		"single.csv":               escaped,
		"a b/plain.csv":            `"N","odd ""name","NOTHING","AT"` + "\n" + `-1.50,"a,""b""\",,"2026-01-02 03:04:05.678"` + "\n",
		"split/data_0_0_0.csv":     "2\n1\n",
		"split/data_0_0_1.csv":     "0\n",
	})
}

func TestUnloadingListingReadingAndRemovingJSON(t *testing.T) {
	t.Parallel()
	a, s := startWithStage(t)
	const objects = ` FROM (SELECT OBJECT_CONSTRUCT('n', column1, 'day', column2) AS o FROM VALUES (1, 'mon'), (2, 'mon'), (3, NULL) ORDER BY column1)`
	s.wantCode(t, 0, `COPY INTO @s/p`+objects+` PARTITION BY ('day=' || o:day) FILE_FORMAT = (TYPE = JSON)`)
	if err := a.PutFile("d.public.s", "q/one.jsonl.gz", []byte("old")); err != nil {
		t.Fatal(err)
	}
	s.wantRows(t, "s/q/one.jsonl.gz|3|149603e6c03516362a8da23f624db945|Thu, 31 Dec 2026 03:04:05 GMT", `LIST '@d.public.s/q/o'`)
	s.wantCode(t, 0, `COPY INTO @s/q/one.jsonl.gz`+objects+` FILE_FORMAT = (TYPE = JSON COMPRESSION = GZIP) SINGLE = TRUE OVERWRITE = TRUE`)
	const monday, other = `{"day":"mon","n":1}` + "\n" + `{"day":"mon","n":2}` + "\n", `{"n":3}` + "\n"
	wantFiles(t, a, map[string]string{
		"p/day=mon/data_ID_0_0_0.json.gz": "gzip:" + monday,
		"p/_NULL_/data_ID_0_0_0.json.gz":  "gzip:" + other,
		"q/one.jsonl.gz":                  "gzip:" + monday + other,
	})

	a.Run(`GRANT CREATE FILE FORMAT ON SCHEMA d.public TO reader`)
	s.wantCode(t, 0, `CREATE TEMPORARY FILE FORMAT "D"."PUBLIC"."F" TYPE = JSON`)
	s.wantRows(t, "q/one.jsonl.gz|3|6", `SELECT METADATA$FILENAME AS name, COUNT(*), SUM($1:n::INT)
		FROM '@D.PUBLIC.S/' (FILE_FORMAT => 'D.PUBLIC.F', PATTERN => '.*[.]jsonl[.]gz') GROUP BY name`)
	s.wantRows(t, "", `REMOVE @s PATTERN = 'one'`)
	s.wantCode(t, 0, `REMOVE @s/p`)
	s.wantRows(t, "s/q/one.jsonl.gz|removed", `REMOVE @s PATTERN = '.*one.*'`)
	wantFiles(t, a, map[string]string{})
}

func TestStageGrants(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE STAGE s; CREATE STAGE e URL = 'gcs://bucket/folder'`)
	s := login(t, cfg)
	s.wantCode(t, 2003, `LIST @s`)
	a.Run(`GRANT READ ON STAGE s TO reader; GRANT USAGE ON STAGE e TO reader`)
	s.wantCode(t, 0, `LIST @s`)
	s.wantCode(t, 3001, `REMOVE @s`)
	s.wantCode(t, 3001, `COPY INTO @s FROM (SELECT 1 WHERE FALSE)`)
	if stats := a.Stats(); stats.Resumes != 0 {
		t.Errorf("a warehouse ran: %+v", stats)
	}
	s.wantCode(t, 0, `COPY INTO @e/x FROM (SELECT 1) SINGLE = TRUE`)
	s.wantRows(t, "folder/x|1", `SELECT METADATA$FILENAME, $1 FROM @e`)
	s.wantRows(t, "gcs://bucket/folder/x|removed", `REMOVE @e`)
	for _, statement := range []string{`GRANT USAGE ON STAGE s TO reader`, `GRANT READ ON STAGE e TO reader`} {
		_, err := a.Exec(t.Context(), statement)
		wantCode(t, statement, err, 1003)
	}
}

func TestPresignedLinks(t *testing.T) {
	t.Parallel()
	clock := testkit.NewClock(earlyMorning())
	a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
	a.Run(`CREATE DATABASE d; CREATE STAGE s ENCRYPTION = (TYPE = 'SNOWFLAKE_SSE'); CREATE STAGE sealed;
		CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = 'S3' ENABLED = TRUE;
		CREATE STAGE s3 URL = 's3://bucket/' STORAGE_INTEGRATION = i`)
	s := login(t, config(a))
	const path, content = "a b/é+%.csv", "the whole of a file"
	link := func(stage, file string) string {
		t.Helper()
		_, rows, err := s.table(`SELECT GET_PRESIGNED_URL(`+stage+`, ?, 60)`, file)
		if err = errors.Join(err, a.PutFile(strings.Trim(stage, "'"), path, []byte(content))); err != nil {
			t.Fatal(err)
		}
		return rows[0][0]
	}
	want := func(url string, status int, readable bool) {
		t.Helper()
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != status || (string(body) == content) != readable {
			t.Errorf("%s: got %s, %q, %v", url, response.Status, body, err)
		}
	}
	good := link(`@d.public.s`, path)
	want(good, http.StatusOK, true)
	want(link(`'@d.public.s3'`, path), http.StatusOK, true)
	want(link(`@d.public.sealed`, path), http.StatusOK, false)
	want(link(`@d.public.s`, "missing"), http.StatusNotFound, false)
	want(strings.Replace(good, "expires=", "expires=9", 1), http.StatusForbidden, false)
	clock.Set(earlyMorning().Add(61 * time.Second))
	want(good, http.StatusForbidden, false)

	s.wantCode(t, 0, `SELECT GET_PRESIGNED_URL(@d.public.s, 'x', 604800)`)
	s.wantCode(t, 1008, `SELECT GET_PRESIGNED_URL(@d.public.s, 'x', 604801)`)
	s.wantCode(t, 1008, `SELECT GET_PRESIGNED_URL(@d.public.s3, 'x', 3601)`)
}

func TestAnyTextSurvivesAScanAndAnUnload(t *testing.T) {
	t.Parallel()
	a, s := startWithStage(t)
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("'\",\\N$1\r\n\x00")))).Draw(t, "value")
		err := errors.Join(s.exec(`SELECT ? AS v`, value),
			s.exec(`COPY INTO @s/v.csv FROM (SELECT v FROM TABLE(RESULT_SCAN(-1)))`+plainCSV+` OVERWRITE = TRUE`))
		want := "\"V\"\n\"" + strings.ReplaceAll(value, `"`, `""`) + "\"\n"
		if got := string(a.Files("d.public.s")["v.csv"]); err != nil || got != want {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}
