package strew.gateway.cli;

import java.nio.file.Path;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;
import strew.gateway.config.StandardStreams;

/// For a folder, or a file that is watched for changes, which no stream can stand for.
final class NamedPath implements ITypeConverter<Path> {
    @Override
    public Path convert(String text) {
        Path path = Path.of(text);
        if (StandardStreams.isDash(path)) {
            throw new TypeConversionException("it must be a path, and cannot be standard input or output");
        }
        return path;
    }
}
