package strew.store.admin;

/// Which objects a bucket's watch counts as backups.
public record WatchFilter(String prefix, long minBytes) {
    public static final WatchFilter ANY = new WatchFilter("", 0);

    public boolean admits(String key, long size) {
        return size >= minBytes && key.startsWith(prefix);
    }
}
