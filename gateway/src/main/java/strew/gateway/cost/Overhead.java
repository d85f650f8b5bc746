package strew.gateway.cost;

/// What a system keeps beside the data, in bytes.
///
/// @param chunk the average chunk
/// @param tail added to each distinct chunk before it is dispersed
/// @param recipeEntry on each cloud, for each chunk of each backup
/// @param indexEntry on a server's disk, for each distinct chunk
/// @param serverOnEachCloud whether there are n servers, or one
public record Overhead(int chunk, int tail, double recipeEntry, int indexEntry, boolean serverOnEachCloud) {
    /// The paper gives no size for a recipe entry. This one is worked back from its storage cost of 2,880 dollars,
    /// and is the only input that is fitted. Its prototype's entries have 40 bytes.
    public static final Overhead CDSTORE = new Overhead(8 << 10, 32, 195, 69, true);

    /// An overestimate: recipes are dispersed here, but counted as if they never deduplicated, and named each chunk
    /// alone.
    public static Overhead strew(int k) {
        return new Overhead(16 << 10, 44, 12.0 / k, 8, false);
    }
}
