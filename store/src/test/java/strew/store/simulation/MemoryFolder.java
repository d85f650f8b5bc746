package strew.store.simulation;

import com.google.common.primitives.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import strew.cloud.BlobContent;
import strew.store.runtime.Folder;

/// One gateway's spool. A write takes time, so a crash can tear it, and a power cut can undo a delete.
final class MemoryFolder {
    private final World world;
    private final Map<String, byte[]> files = new TreeMap<>();
    private final Map<String, byte[]> deleted = new TreeMap<>();

    MemoryFolder(World world) {
        this.world = world;
    }

    Set<String> names() {
        return files.keySet();
    }

    void cutPower() {
        deleted.forEach((name, bytes) -> {
            if (world.chance(0.5)) {
                files.putIfAbsent(name, bytes);
            }
        });
        deleted.clear();
    }

    Folder seenFrom(World.Machine machine) {
        return new Folder() {
            @Override
            public void write(String name, BlobContent content) {
                byte[] bytes = Bytes.concat(content.pieces().toArray(byte[][]::new));
                files.put(name, Arrays.copyOf(bytes, world.random.nextInt(bytes.length)));
                machine.sleep(world.upTo(30));
                files.put(name, bytes);
                deleted.clear();
            }

            @Override
            public byte[] read(String name, int offset, int length) throws IOException {
                Disks.stall(world, machine);
                byte[] file = files.get(name);
                if (file != null && file.length < offset + length) {
                    throw new EOFException();
                }
                return file == null ? null : Arrays.copyOfRange(file, offset, offset + length);
            }

            @Override
            public long size(String name) {
                return files.containsKey(name) ? files.get(name).length : 0;
            }

            @Override
            public void delete(String name) {
                Disks.stall(world, machine);
                if (files.containsKey(name)) {
                    deleted.put(name, files.remove(name));
                }
            }

            @Override
            public Stream<String> list() {
                return List.copyOf(files.keySet()).stream();
            }

            @Override
            public long free() {
                return 1L << 40;
            }
        };
    }
}
