package strew.gateway.cli;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;
import strew.gateway.config.KeyServerSettings;
import strew.gateway.config.StandardStreams;
import strew.gateway.datadir.KeyServerDirectory;
import strew.keyservice.enclave.Mode;

/// `strew keyserver init`.
@Command(name = "init", description = "Make a key server's directory, with a new secret.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class KeyServerInitCommand implements Callable<Integer> {
    @ParentCommand
    private KeyServerCommand server;

    @Spec
    private CommandSpec spec;

    @Option(names = "--type", paramLabel = "TYPE", required = true, description = "enclave or oprf.")
    private String type;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "An enclave's mode: plain, simulation or sgx. Only sgx gives hardware protection.")
    private Optional<String> modeName = Optional.empty();

    @Override
    public Integer call() throws IOException {
        Optional<Mode> mode = mode();
        if (mode.isPresent()) {
            mode.get().requireAvailable();
        }
        KeyServerDirectory folder = server.folder();
        if (StandardStreams.isDash(folder.config())) {
            server.reserveOutput();
        }
        folder.create(KeyServerSettings.defaults(mode));
        server.say("Made a key server in %s.".formatted(folder.root()));
        mode.map(Mode::describe).ifPresent(server::say);
        server.say("Keep a safe copy of %s: without it, new data no longer deduplicates against old."
                .formatted(folder.keyFile()));
        server.say("Enrol a gateway with: strew keyserver enrol NAME --out FILE " + folder.options());
        server.say("Serve with: strew keyserver " + folder.options());
        return ExitCode.OK;
    }

    private Optional<Mode> mode() {
        return switch (type) {
            case "enclave" ->
                Optional.of(modeName.map(KeyServerSettings.MODES::get)
                        .orElseThrow(() -> wrong("An enclave needs --mode plain, simulation or sgx.")));
            case "oprf" -> {
                if (modeName.isPresent()) {
                    throw wrong("Only an enclave has a --mode.");
                }
                yield Optional.empty();
            }
            default -> throw wrong("--type must be enclave or oprf.");
        };
    }

    private ParameterException wrong(String sentence) {
        return new ParameterException(spec.commandLine(), sentence);
    }
}
