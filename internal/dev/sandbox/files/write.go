package files

import (
	"bytes"
	"compress/gzip"
	"io"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// File is a file that an unload wrote.
type File struct {
	Partition string
	// Number counts the files of a partition, from 0.
	Number, Rows int
	// InputBytes is the size before compression.
	InputBytes int
	Content    bytes.Buffer

	out io.Writer
}

// Writer spreads rows over files. No rows make no file, not even one with a header.
type Writer struct {
	Format   Format
	Columns  []dialect.Column
	Header   bool
	Single   bool
	MaxBytes int

	files []*File
	open  map[string]*File // by partition
}

// Write adds a row, whose values are nil or text.
func (w *Writer) Write(partition string, row []any) error {
	record, err := w.Format.record(w.Columns, row)
	if err != nil {
		return err
	}
	f := w.open[partition]
	if f == nil || !w.Single && f.Content.Len()+len(record) > w.MaxBytes {
		if f, err = w.start(partition); err != nil {
			return err
		}
	}
	f.Rows++
	return f.write(record)
}

func (w *Writer) start(partition string) (*File, error) {
	f := &File{Partition: partition}
	if w.open == nil {
		w.open = map[string]*File{}
	}
	if full := w.open[partition]; full != nil {
		f.Number = full.Number + 1
	}
	w.files, w.open[partition], f.out = append(w.files, f), f, &f.Content
	if w.Format.gzip {
		f.out, _ = gzip.NewWriterLevel(&f.Content, gzip.BestSpeed) // The level is valid.
	}
	if !w.Header || w.Format.JSON {
		return f, nil
	}
	names := make([]any, len(w.Columns))
	for i, column := range w.Columns {
		names[i] = column.Name
	}
	header, err := w.Format.record(make([]dialect.Column, len(names)), names)
	if err != nil {
		return nil, err
	}
	return f, f.write(header)
}

func (f *File) write(record string) error {
	f.InputBytes += len(record)
	_, err := io.WriteString(f.out, record)
	return err
}

// Close completes and returns the files.
func (w *Writer) Close() ([]*File, error) {
	for _, f := range w.files {
		if compressor, ok := f.out.(io.Closer); ok {
			if err := compressor.Close(); err != nil {
				return nil, err
			}
		}
		if w.Single && f.Content.Len() > w.MaxBytes {
			return nil, sferr.New(sferr.UnloadFailed, "Max file size (%d) exceeded for unload single file mode.", w.MaxBytes)
		}
	}
	return w.files, nil
}
