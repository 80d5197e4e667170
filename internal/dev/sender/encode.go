package sender

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	"github.com/snowgauge/snowgauge/receiver/sitetosite"
	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

// Encode returns each flowfile as it travels, and the checksum of them all.
func Encode(files []sitetosite.FlowFile, compress bool) (packets [][]byte, checksum string) {
	var crc uint32
	var deflater *zlib.Writer
	if compress {
		deflater, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // NiFi's level, and a valid one
	}
	for _, file := range files {
		packet := wire.AppendInt(nil, len(file.Attributes))
		for _, key := range slices.Sorted(maps.Keys(file.Attributes)) {
			for _, text := range []string{key, file.Attributes[key]} {
				packet = append(wire.AppendInt(packet, len(text)), text...)
			}
		}
		packet = append(binary.BigEndian.AppendUint64(packet, uint64(len(file.Content))), file.Content...)
		crc = crc32.Update(crc, crc32.IEEETable, packet)
		if compress {
			packet = inChunks(packet, deflater)
		}
		packets = append(packets, packet)
	}
	return packets, strconv.FormatUint(uint64(crc), 10)
}

func inChunks(packet []byte, deflater *zlib.Writer) (chunks []byte) {
	for plain := range slices.Chunk(packet, wire.ChunkBytes) {
		var stream bytes.Buffer
		deflater.Reset(&stream)
		_, _ = deflater.Write(plain) // a Buffer takes everything
		_ = deflater.Close()
		chunks = wire.AppendInt(wire.AppendInt(append(chunks, wire.ChunkMark...), len(plain)), stream.Len())
		chunks = append(append(chunks, stream.Bytes()...), 1)
	}
	chunks[len(chunks)-1] = 0 // no more follow
	return chunks
}
