package strew.keyservice.enclave;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import strew.enclave.NativeCore;
import strew.keyservice.files.DurableFiles;

/// Where a host keeps what its enclave has sealed.
record SealedFile(Path directory, Path path) {
    static SealedFile in(Path directory) throws IOException {
        try {
            DurableFiles.createPrivateDirectory(directory);
        } catch (IOException e) {
            throw new IOException("The key enclave's folder %s cannot be created: %s".formatted(directory, e), e);
        }
        return new SealedFile(directory, directory.resolve("secret.sealed"));
    }

    /// Gives nothing if there is no file.
    byte[] read() throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] sealed = in.readNBytes(NativeCore.MAX_SEALED_BYTES);
            // An emptied file is damage. Taken for no file, it would let any store provision the enclave.
            return sealed.length > 0 ? sealed : new byte[1];
        } catch (NoSuchFileException e) {
            return new byte[0];
        } catch (IOException e) {
            throw new IOException("%s cannot be read: %s".formatted(path, e), e);
        }
    }

    void write(byte[] sealed) throws IOException {
        DurableFiles.writePrivate(path, sealed);
    }
}
