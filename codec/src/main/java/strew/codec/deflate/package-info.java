/// Takes the Huffman layer off DEFLATE streams (RFC 1951), and puts it back on. A small edit shifts every later bit of
/// such a stream, but changes only the LZ77 tokens of the next 32 KiB. Nothing here inflates.
@NullMarked
package strew.codec.deflate;

import org.jspecify.annotations.NullMarked;
