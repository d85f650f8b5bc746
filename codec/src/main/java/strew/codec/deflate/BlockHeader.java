package strew.codec.deflate;

/// What a DEFLATE block says of its codes. Only a dynamic block describes them.
///
/// @param bytes those that hold the description
/// @param shift the bit of the first of them at which it begins
/// @param bits how long it is
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
record BlockHeader(Kind kind, byte[] bytes, int shift, int bits) {
    /// In the order of their numbers in a stream.
    enum Kind {
        STORED,
        FIXED,
        DYNAMIC
    }
}
