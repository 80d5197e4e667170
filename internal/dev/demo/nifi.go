package demo

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

type record = map[string]any

// sendAsNifi is one run of NiFi's two reporting tasks, with their default transport.
func sendAsNifi(ctx context.Context, receiver Port, run int, now time.Time) error {
	return errors.Join(
		sendRecords(ctx, receiver, "S2SStatus", statuses(now)),
		sendRecords(ctx, receiver, "S2SBulletin", bulletins(run, now)))
}

func sendRecords(ctx context.Context, receiver Port, inputPort string, records []record) error {
	content, err := json.Marshal(records)
	if err != nil {
		return err
	}
	client := sender.New(sender.Options{URL: receiver.URL(), Port: inputPort, Raw: true, Compress: true})
	defer client.Close()
	return client.Send(ctx, sitetosite.FlowFile{Attributes: map[string]string{"mime.type": "application/json"}, Content: content})
}

func bulletins(run int, now time.Time) []record {
	records := []record{
		{
			"bulletinLevel": "ERROR", "bulletinGroupPath": "NiFi Flow / t1 / Ingest", "bulletinGroupName": "Ingest", "bulletinGroupId": "t1-ingest",
			"bulletinSourceType": "PROCESSOR", "bulletinSourceName": "Store orders", "bulletinSourceId": "t1-store",
			"bulletinMessage": "PutDatabaseRecord[id=t1-store] Failed to put records to the database: duplicate key in ORDERS\n- Caused by: java.sql.BatchUpdateException",
		},
		// A controller service has no path. Its team is known from the statuses.
		{
			"bulletinLevel": "ERROR", "bulletinGroupName": "t2", "bulletinGroupId": "t2-root",
			"bulletinSourceType": "CONTROLLER_SERVICE", "bulletinSourceName": "Billing pool", "bulletinSourceId": "t2-pool",
			"bulletinMessage": "DBCPConnectionPool[id=t2-pool] Cannot get a connection: connection refused",
		},
		{
			"bulletinLevel": "WARNING", "bulletinGroupPath": "NiFi Flow / t2", "bulletinGroupName": "t2", "bulletinGroupId": "t2-root",
			"bulletinSourceType": "PROCESSOR", "bulletinSourceName": "Fetch invoices", "bulletinSourceId": "t2-fetch",
			"bulletinMessage": "InvokeHTTP[id=t2-fetch] The request took 28 seconds",
		},
	}
	for i, r := range records {
		r["platform"], r["bulletinCategory"] = "nifi", "Log Message"
		r["bulletinId"], r["bulletinTimestamp"] = run*len(records)+i, now.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	return records
}

func statuses(now time.Time) []record {
	in := func(groupID, group, path string, r record) record {
		r["parentId"], r["parentName"], r["parentPath"] = groupID, group, path
		r["platform"], r["actorHostname"], r["statusId"], r["timestampMillis"] = "nifi", "nifi-1", r["componentId"], now.UnixMilli()
		return r
	}
	t1 := func(r record) record { return in("t1-ingest", "Ingest", "NiFi Flow / t1 / Ingest", r) }
	t2 := func(r record) record { return in("t2-root", "t2", "NiFi Flow / t2", r) }
	processor := func(id, name, status string) record {
		return record{"componentType": "Processor", "componentId": id, "componentName": name, "runStatus": status}
	}
	queue := func(id, from, to string, queued int, isFull string) record {
		return record{
			"componentType": "Connection", "componentId": id, "componentName": "success", "sourceName": from, "destinationName": to,
			"queuedCount": queued, "queuedBytes": 2048 * queued, "isBackPressureEnabled": isFull,
			"backPressureObjectThreshold": 10_000, "backPressureBytesThreshold": 1 << 30,
		}
	}
	return []record{
		t1(processor("t1-read", "Read orders", "Running")),
		t1(processor("t1-store", "Store orders", "Running")),
		t1(queue("t1-queue", "Read orders", "Store orders", 10_000, "true")),
		t2(processor("t2-fetch", "Fetch invoices", "Running")),
		t2(processor("t2-save", "Save invoices", "Invalid")),
		t2(queue("t2-queue", "Fetch invoices", "Save invoices", 1200, "false")),
	}
}
