package strew.store.publish;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import strew.store.catalog.StoredRecord;
import strew.store.pack.PackId;

/// Where chunks are, in the order in which a walk of their recipes meets them. So it needs no ids, and a restore never
/// holds more than one.
///
/// @param gaps how far each chunk is from the end of the one before; mostly zero, which compresses well
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
@StoredRecord(version = 1)
public record PlaceMap(List<PackId> packs, int[] packNumbers, int[] gaps, int[] lengths) {
    /// How many places each map of a page has, but the last.
    public static final int PLACES = 1 << 16;

    /// One chunk's shares.
    public record Place(PackId pack, int offset, int length) {
        /// For a chunk that is in no pack.
        public static final Place NOWHERE = new Place(new PackId(0, 0), 0, 0);
    }

    static PlaceMap of(List<Place> places) {
        Map<PackId, Integer> numbers = new LinkedHashMap<>();
        int[][] columns = new int[3][places.size()];
        int end = 0;
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            columns[0][i] = numbers.computeIfAbsent(place.pack(), _ -> numbers.size());
            columns[1][i] = place.offset() - end;
            columns[2][i] = place.length();
            end = place.offset() + place.length();
        }
        return new PlaceMap(List.copyOf(numbers.keySet()), columns[0], columns[1], columns[2]);
    }

    public List<Place> places() {
        List<Place> places = new ArrayList<>(lengths.length);
        int end = 0;
        for (int i = 0; i < lengths.length; i++) {
            places.add(new Place(packs.get(packNumbers[i]), end + gaps[i], lengths[i]));
            end += gaps[i] + lengths[i];
        }
        return places;
    }
}
