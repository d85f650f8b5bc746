package strew.codec.deflate;

/// Tokens that lie end to end in one DEFLATE block. Its bits and tokens are numbered from the start of the write.
///
/// @param opensBlock whether it follows the block's header
record Piece(BlockHeader header, boolean opensBlock, long startBit, long endBit, long firstToken, int tokens) {
    /// What it counts for beside its tokens' bytes, so that a stream of tiny blocks cannot fill the memory.
    static final int WEIGHT = 128;

    long endToken() {
        return firstToken + tokens;
    }

    Piece followedBy(Piece next) {
        return new Piece(header, opensBlock, startBit, next.endBit, firstToken, tokens + next.tokens);
    }
}
