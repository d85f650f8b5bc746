package strew.gateway.config;

import com.google.common.collect.HashBiMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import strew.store.config.DedupScope;
import strew.store.config.Layout;
import strew.store.config.PoolConfig;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/// Gives a configuration the layout that a recovery has found in the journal.
public final class LayoutEdit {
    private LayoutEdit() {}

    /// Tables that already match stay as written, with their variables. If all match, returns the same configuration.
    public static Configuration apply(Configuration configuration, Layout layout) {
        TomlTable root = configuration.root();
        ObjectNode tree = root.copy();
        editClouds(tree.putArray("cloud"), root.tables("cloud"), layout);

        Map<PoolConfig, ObjectNode> written = new HashMap<>();
        root.tables("pool").forEach(table -> written.put(Configuration.pool(table), table.copy()));
        ArrayNode pools = tree.putArray("pool");
        layout.pools().forEach(pool -> pools.add(written.getOrDefault(pool, describe(pool, pools.objectNode()))));

        if (configuration.escrow() != layout.escrow()) {
            tree.put("escrow", layout.escrow());
        }
        if (!configuration.lineage().equals(layout.lineage())) {
            tree.put(Configuration.LINEAGE, layout.lineage().id());
        }
        return tree.equals(root.copy()) ? configuration : configuration.withText(Toml.write(tree));
    }

    private static void editClouds(ArrayNode clouds, List<TomlTable> tables, Layout layout) {
        for (String name : layout.clouds()) {
            ObjectNode cloud = clouds.objectNode().put("name", name).put("type", CloudSettings.UNKNOWN);
            boolean journal = true;
            for (TomlTable table : tables) {
                if (table.required("name", table::name).equals(name)) {
                    cloud = table.copy();
                    journal = table.flag("journal").orElse(true);
                }
            }
            clouds.add(journal == layout.journal().contains(name) ? cloud : cloud.put("journal", !journal));
        }
    }

    private static ObjectNode describe(PoolConfig pool, ObjectNode table) {
        table.put("name", pool.name());
        pool.clouds().forEach(table.putArray("clouds")::add);
        table.put("k", pool.k()).put("scheme", pool.scheme());
        if (pool.z() != null) {
            table.put("z", pool.z());
        }
        Map<DedupScope, String> scopes =
                HashBiMap.create(Configuration.DEDUP_SCOPES).inverse();
        table.put("chunker", pool.chunker())
                .put("chunk_size", pool.chunkSize())
                .put("dedup", scopes.get(pool.dedup()))
                .put("key_source", pool.keySource());
        if (pool.blockSize() != PoolConfig.DEFAULT_BLOCK_SIZE) {
            table.put("block_size", pool.blockSize() == 0 ? TomlTable.OFF : Integer.toString(pool.blockSize()));
        }
        if (!pool.gzip()) {
            table.put("gzip", false);
        }
        return pool.writeQuorum() == null ? table : table.put("write_quorum", pool.writeQuorum());
    }
}
