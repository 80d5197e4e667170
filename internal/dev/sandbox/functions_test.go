package sandbox_test

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestValuesAreExact(t *testing.T) {
	t.Parallel()
	const digits = "12345678901234567890123456789012345678"
	a := start(t)
	a.Run(`CREATE DATABASE d; CREATE TABLE t (n NUMBER(38,0), f NUMBER(38,10), b BINARY, at TIME);
		INSERT INTO t VALUES (-` + digits + `, 1234567890123456789012345678.0123456789, TO_BINARY('00FF'), '01:02:03.5')`)
	s := login(t, config(a))
	const stored = "-" + digits + "|1234567890123456789012345678.0123456789|[0 255]|0001-01-01T01:02:03.5Z"
	s.wantRows(t, stored, `SELECT * FROM d.public.t`)
	s.wantRows(t, stored, `SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))`)
	s.wantRows(t, "00FF|01:02:03.500000000", `SELECT TO_VARCHAR(b), TO_VARCHAR(at, 'HH24:MI:SS.FF9') FROM d.public.t`)
	s.wantRows(t, digits+"|9007199254740993|[171]", `SELECT `+digits+`::NUMBER, 9007199254740993, X'AB'`)
	s.wantRows(t, "2026-01-02T03:04:05.123456789Z|2026-01-02T03:04:05.0000009+05:30|2026-12-31T12:04:05+09:00|NULL",
		`SELECT '2026-01-02 03:04:05.123456789'::TIMESTAMP_NTZ, TO_TIMESTAMP_TZ('2026-01-02 03:04:05.0000009 +0530'),
			CONVERT_TIMEZONE('Asia/Tokyo', CURRENT_TIMESTAMP()), NULL::TIMESTAMP_TZ`)
}

func TestTextAndTimeFunctions(t *testing.T) {
	t.Parallel()
	s := login(t, config(start(t)))
	for expression, want := range map[string]string{
		`TO_CHAR(CURRENT_TIMESTAMP()), SYSDATE()::STRING, 2::FLOAT || '', 1.5 || 'x'`:                               "2026-12-30 19:04:05.000 -0800|2026-12-31 03:04:05.000|2|1.5x",
		`TO_CHAR('2026-01-02 03:04:05.678901'::TIMESTAMP, 'FF1 FF3 FF FF8"S" TZH:TZM')`:                             "6 678 678901000 67890100S Z",
		`TO_TIMESTAMP_LTZ('2026-01-02T03:04:05.123456789Z', 'YYYY-MM-DD"T"HH24:MI:SS.FFTZH:TZM')`:                   "2026-01-01T19:04:05.123456-08:00",
		`TRY_TO_TIMESTAMP('02/01/2026 3:04', 'DD/MM/YYYY HH24:MI'), TRY_TO_TIMESTAMP('x', 'YYYY')`:                  "2026-01-02T03:04:00Z|NULL",
		`TRY_TO_TIMESTAMP_LTZ('2026-01-02 03:04:05.US'), TRY_TO_TIMESTAMP_LTZ(TRIM('2026-01-02 03:04:05.U5'))`:      "NULL|NULL",
		`TRY_TO_TIMESTAMP_LTZ(REGEXP_REPLACE('2026-01-02 03:04:05.U5', '[.]U(S|[0-9]+)', ''))`:                      "2026-01-02T03:04:05-08:00",
		`TO_TIMESTAMP(1500, 3), TO_TIMESTAMP_LTZ(1, 0), DATE_PART(epoch_millisecond, TO_TIMESTAMP(2))`:              "1970-01-01T00:00:01.5Z|1969-12-31T16:00:01-08:00|2000",
		`TRY_TO_DECIMAL('1.2345', 18, 3), TRY_TO_BOOLEAN('maybe'), TRY_TO_BOOLEAN('FALSE')`:                         "1.235|NULL|false",
		`REGEXP_LIKE(' =a\nb', '[[:space:]]*[-=＝].*', 's'), 'a\nb' RLIKE 'a.*', 'ab' NOT REGEXP 'b'`:                "true|false|true",
		`REGEXP_SUBSTR('a1b22', '[0-9]+', 1, 2), REGEXP_SUBSTR('k=V', 'K=(.)', 1, 1, 'ie'), REGEXP_SUBSTR('', 'x')`: "22|V|NULL",
		`'Ab' ILIKE ANY ('x%', 'a%'), 'ab' LIKE ALL ('a%', '%c'), 'a_b' ILIKE 'A!_%' ESCAPE '!'`:                    "true|false|true",
		`CONCAT_WS('-', 'a', 1), CONCAT_WS('-', 'a', NULL), POSITION('b' IN 'ab'), LEFT('ab', -1), LEFT(NULL, 1)`:   "a-1|NULL|2||NULL",
		`'a' COLLATE 'en-ci' = 'A', COLLATE('a' COLLATE 'en-ci', '') = 'A', HASH(1, 'a') = HASH(1, 'a')`:            "true|false|true",
	} {
		s.wantRows(t, want, "SELECT "+expression)
	}
	s.wantCode(t, 1065, `SELECT TRY_TO_TIMESTAMP(SYSDATE())`)
	s.wantCode(t, 1065, `SELECT TRY_CAST(n AS FLOAT) FROM VALUES (1) v (n)`)
}

func TestBothSuffixesOfPostgresMicroseconds(t *testing.T) {
	t.Parallel()
	for old, want := range map[bool]string{false: "2026-12-31 15:07:09.U9", true: "2026-12-31 15:07:09.US"} {
		s := login(t, config(testkit.StartSandbox(t, sandbox.Options{OldDateFormats: old})))
		s.wantRows(t, want, `SELECT TO_CHAR(MAX(at), 'YYYY-MM-DD HH:MI:SS.US') FROM VALUES ('2026-12-31 15:07:09.123'::TIMESTAMP_LTZ) v (at)`)
	}
}

func TestAggregates(t *testing.T) {
	t.Parallel()
	a := start(t)
	a.Run(`CREATE DATABASE d; CREATE TABLE t (g STRING, n NUMBER); INSERT INTO t VALUES ('a', 10), ('a', 20), ('a', 60), ('b', NULL)`)
	cfg := config(a)
	cfg.Database = "d"
	s := login(t, cfg)
	for query, want := range map[string]string{
		`SELECT g, PERCENTILE_CONT(0.75) WITHIN GROUP (ORDER BY n) / 10, MEDIAN(n), APPROX_PERCENTILE(n, 0.5) FROM t GROUP BY g ORDER BY g`: "a|4|20|20;b|NULL|NULL|NULL",
		`SELECT LISTAGG(n, '+') WITHIN GROUP (ORDER BY n DESC), TO_JSON(ARRAY_AGG(n) WITHIN GROUP (ORDER BY n)) FROM t`:                     "60+20+10|[10,20,60]",
		`SELECT COUNT_IF(n > 10), COUNT(DISTINCT g, n), MAX_BY(g, n), BOOLOR_AGG(n > 50) FROM t`:                                            "2|3|a|true",
		`SELECT g, SUM(n), GROUPING(g) FROM t GROUP BY GROUPING SETS ((g), ()) ORDER BY 3, 1`:                                               "a|90|0;b|NULL|0;NULL|90|1",
		`SELECT UPPER(g), TO_CHAR(COUNT(*) OVER ()) AS c FROM t GROUP BY UPPER(g) QUALIFY c = '2' ORDER BY 1`:                               "A|2;B|2",
		`SELECT (SELECT HASH_AGG(*) FROM t) = (SELECT HASH_AGG(g, n) FROM (SELECT * FROM t ORDER BY n DESC))`:                               "true",
		`SELECT CURRENT_DATE() - MIN(DATEADD(day, -n, CURRENT_DATE())) FROM t`:                                                              "60",
		`SELECT * EXCLUDE g FROM IDENTIFIER('d.public.t') WHERE (g, n) IN (SELECT 'a', 20) FETCH FIRST 1 ROWS ONLY`:                         "20",
	} {
		s.wantRows(t, want, query)
	}
	s.wantCode(t, 1003, `SELECT UPPER(g) OVER () FROM t`)
}

func TestVariants(t *testing.T) {
	t.Parallel()
	a := start(t)
	a.Run(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY (QUERY_ID, OBJECTS_MODIFIED)
		SELECT 'full', PARSE_JSON('[{"objectName": "T", "objectId": 7, "columns": [
			{"columnName": "A", "baseSources": [{"objectName": "S1"}, {"objectName": "S2"}]},
			{"columnName": "B", "baseSourceColumns": [{"objectName": "S3"}]}, {"columnName": "C"}]}, -1]')
		UNION ALL SELECT 'empty', [] UNION ALL SELECT 'null', NULL`)
	s := login(t, config(a))
	const history = " FROM SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY h, "
	for query, want := range map[string]string{
		`SELECT o.index, o.value:objectName, o.value:objectName::STRING, o.value:objectname, o.value:objectId::INT + 1,
			CAST(o.value:columns[1]['columnName'] AS VARCHAR)` + history + `LATERAL FLATTEN(INPUT => h.OBJECTS_MODIFIED) o ORDER BY 1`: `0|"T"|T|NULL|8|B;1|NULL|NULL|NULL|NULL|NULL`,
		`SELECT QUERY_ID, COUNT(*), COUNT(value)` + history + `TABLE(FLATTEN(OBJECTS_MODIFIED, OUTER => TRUE)) GROUP BY 1 ORDER BY 1`: "empty|1|0;full|2|2;null|1|0",
		`SELECT c.value:columnName::STRING, CAST(COALESCE(s.value:node.objectName, s.value:objectName) AS VARCHAR)` + history + `
			LATERAL FLATTEN(INPUT => h.OBJECTS_MODIFIED) o, LATERAL FLATTEN(INPUT => o.value, PATH => 'columns') c,
			LATERAL FLATTEN(INPUT => COALESCE(c.value:baseSources, c.value:baseSourceColumns)) s WHERE o.value:objectName = 'T' ORDER BY 2`: "A|S1;A|S2;B|S3",
		`SELECT key, UPPER(value), index FROM TABLE(FLATTEN({'b': 'x', 'a': 1})) ORDER BY 1`:                                                                         "a|1|NULL;b|X|NULL",
		`SELECT TO_JSON(OBJECT_CONSTRUCT('z', 'é<"\n', 'n', NULL, 'a', 2::NUMBER(18,3), 'b', 1.5::NUMBER(18,3), 'c', FALSE))`:                                        `{"a":2,"b":1.5,"c":false,"z":"é<\"\n"}`,
		`SELECT TO_JSON(OBJECT_CONSTRUCT_KEEP_NULL('n', n, 'at', SYSDATE(), 't', t)) FROM VALUES (NULL, '[1]') v (n, t)`:                                             `{"at":"2026-12-31 03:04:05.000","n":null,"t":"[1]"}`,
		`SELECT TO_JSON(OBJECT_CONSTRUCT_KEEP_NULL(k, v, 'x', 100::NUMBER(9,2), 'y', 0::NUMBER(9,2), 'z', 10.)) FROM VALUES ('a"', PARSE_JSON('[1, { }]')) t (k, v)`: `{"a\"":[1,{}],"x":100,"y":0,"z":10}`,
		`SELECT ARRAY_SIZE([1, 'a']), ARRAY_SIZE({}), TYPEOF(TO_VARIANT('a')), IS_OBJECT({}), TRY_PARSE_JSON('{')`:                                                   "2|NULL|VARCHAR|true|NULL",
	} {
		s.wantRows(t, want, query)
	}
	s.wantCode(t, 1044, `SELECT * FROM TABLE(FLATTEN('[1]'))`)
}

func TestAnErrorQuotesTheValueAsItWas(t *testing.T) {
	t.Parallel()
	const value = "$$ a^b"
	if err := login(t, config(start(t))).exec(`SELECT ?::INT`, value); err == nil || !strings.Contains(err.Error(), value) {
		t.Errorf("got %v", err)
	}
}
