package strew.store.kit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Map;
import strew.cloud.Cloud;
import strew.store.keys.KitKeys;
import strew.store.publish.Page;
import strew.store.runtime.Host;
import strew.store.runtime.SystemHost;

/// Shows tests what a kit's holder can see with a reader of their own.
public final class Publications {
    private Publications() {}

    public static List<Page.Item> items(byte[] keys, Map<String, Cloud> clouds, String bucket) {
        Host host = new SystemHost();
        OpenedHead head = new Heads(new KitKeys(host, keys), new KitSources(host, clouds)).open(bucket);
        return ImmutableList.copyOf(Iterables.transform(head.from(""), OpenedHead.Found::item));
    }
}
