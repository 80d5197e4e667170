package sandbox

import (
	"bytes"
	"errors"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/engine"
)

const (
	// The first chunk is small, so that a result of a few thousand rows already needs downloads.
	firstChunkBytes = 64 << 10
	maxChunkBytes   = 4 << 20
	// timeScale is the digits of a second that times carry.
	timeScale = 9
)

// chunk is a part of a result, as a complete Arrow stream.
type chunk struct {
	rows int
	data []byte
}

// encodeChunks returns at least one chunk, each up to twice the size of the one before.
func encodeChunks(rows *engine.Rows) ([]chunk, error) {
	fields := make([]arrow.Field, len(rows.Columns))
	for i, c := range rows.Columns {
		fields[i] = arrow.Field{Name: c.Name, Type: arrowType(c.Type), Nullable: true}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	defer builder.Release()

	var chunks []chunk
	size, limit := 0, firstChunkBytes
	flush := func() error {
		c, err := encodeChunk(builder)
		chunks, size, limit = append(chunks, c), 0, min(2*limit, maxChunkBytes)
		return err
	}
	err := rows.Each(func(row []any) error {
		for i, value := range row {
			size += appendValue(builder.Field(i), rows.Columns[i].Kind, value)
		}
		if size < limit {
			return nil
		}
		return flush()
	})
	if err == nil && (size > 0 || chunks == nil) {
		err = flush()
	}
	return chunks, err
}

func encodeChunk(builder *array.RecordBuilder) (chunk, error) {
	record := builder.NewRecordBatch()
	defer record.Release()
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(record.Schema()))
	err := errors.Join(writer.Write(record), writer.Close())
	return chunk{int(record.NumRows()), stream.Bytes()}, err
}

func arrowType(t dialect.Type) arrow.DataType {
	switch t.Kind {
	case dialect.Fixed:
		if engine.IsInt64(t) {
			return arrow.PrimitiveTypes.Int64
		}
		return &arrow.Decimal128Type{Precision: dialect.MaxPrecision, Scale: int32(t.Scale)}
	case dialect.Real:
		return arrow.PrimitiveTypes.Float64
	case dialect.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case dialect.Date:
		return arrow.FixedWidthTypes.Date32
	case dialect.Time:
		return arrow.PrimitiveTypes.Int64
	case dialect.TimestampNTZ, dialect.TimestampLTZ:
		return arrow.StructOf(
			arrow.Field{Name: "epoch", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
			arrow.Field{Name: "fraction", Type: arrow.PrimitiveTypes.Int32, Nullable: true})
	}
	return arrow.BinaryTypes.String
}

// appendValue returns roughly how many bytes the value takes.
func appendValue(b array.Builder, kind dialect.Kind, value any) int {
	const fixedBytes = 8
	switch v := value.(type) {
	case string:
		b.(*array.StringBuilder).Append(v)
		return fixedBytes + len(v)
	case int64:
		b.(*array.Int64Builder).Append(v)
	case *big.Int:
		b.(*array.Decimal128Builder).Append(decimal128.FromBigInt(v))
	case float64:
		b.(*array.Float64Builder).Append(v)
	case bool:
		b.(*array.BooleanBuilder).Append(v)
	case time.Time:
		appendTime(b, kind, v)
	default:
		b.AppendNull()
	}
	return fixedBytes
}

func appendTime(b array.Builder, kind dialect.Kind, t time.Time) {
	switch kind {
	case dialect.Date:
		b.(*array.Date32Builder).Append(arrow.Date32FromTime(t))
	case dialect.Time:
		b.(*array.Int64Builder).Append(int64(t.Sub(t.Truncate(24 * time.Hour))))
	default:
		parts := b.(*array.StructBuilder)
		parts.Append(true)
		parts.FieldBuilder(0).(*array.Int64Builder).Append(t.Unix())
		parts.FieldBuilder(1).(*array.Int32Builder).Append(int32(t.Nanosecond()))
	}
}
