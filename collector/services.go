package collector

import (
	"cmp"
	"strings"
	"unicode"
)

// unknownService labels usage whose service type is NULL or blank.
const unknownService = "UNKNOWN"

// serviceKey is a service type or pattern as Snowflake spells it: " auto clustering" is AUTO_CLUSTERING.
func serviceKey(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '-' })
	return strings.ToUpper(strings.Join(words, "_"))
}

func serviceLabel(text string) string { return cmp.Or(serviceKey(text), unknownService) }

// documentedServices are those of Snowflake's pages on METERING_DAILY_HISTORY and on
// service types. The set is open: it serves to spot typos, never to refuse a name.
func documentedServices() []string {
	return strings.Fields(`
		WAREHOUSE_METERING PIPE AUTO_CLUSTERING MATERIALIZED_VIEW
		AI_FUNCTIONS AI_INFERENCE AI_SERVICES ARCHIVE_STORAGE_RETRIEVAL_FILE_PROCESSING ARCHIVE_STORAGE_WRITE
		BACKUP COPY_FILES CORTEX_AGENTS CORTEX_CODE_CLI CORTEX_CODE_SNOWSIGHT CORTEX_SEARCH
		DATA_QUALITY_MONITORING FAILSAFE_RECOVERY HYBRID_TABLE_REQUESTS LOGGING
		OPENFLOW_COMPUTE_BYOC OPENFLOW_COMPUTE_SNOWFLAKE POSTGRES_COMPUTE POSTGRES_COMPUTE_HA
		QUERY_ACCELERATION REPLICATION SEARCH_OPTIMIZATION SENSITIVE_DATA_CLASSIFICATION
		SERVERLESS_ALERTS SERVERLESS_TASK SERVERLESS_TASKS_FLEX
		SNOWFLAKE_COCO_CLI SNOWFLAKE_COCO_DESKTOP SNOWFLAKE_COCO_SNOWSIGHT SNOWFLAKE_COWORK
		SNOWPARK_CONTAINER_SERVICES SNOWPIPE_STREAMING STORAGE_LIFECYCLE_POLICY_EXECUTION
		TABLE_OPTIMIZATION TELEMETRY_DATA_INGEST TRUST_CENTER WAREHOUSE_METERING_READER`)
}
