package io.headgate.certificates;

import io.headgate.model.StartupException;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PrivateKey;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** Writes files that appear whole, since a server may be reading them. Others can never read a key, even briefly. */
final class PemFolder {
    private static final String PUBLIC = "rw-r--r--";
    private static final String PRIVATE = "rw-------";

    private final Path folder;

    PemFolder(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    static StartupException cannotWrite(Path folder, Exception failure) {
        String cause = failure.getMessage();
        if (failure instanceof AccessDeniedException) {
            cause = "permission denied";
        } else if (failure instanceof FileAlreadyExistsException) {
            cause = "not a folder";
        }
        return new StartupException("cannot write to " + folder + ": " + cause, failure);
    }

    void writeKey(String name, PrivateKey key) throws IOException {
        replace(name, pem("PRIVATE KEY", key.getEncoded()), PRIVATE);
    }

    void writeCertificate(String name, byte[] encoded) throws IOException {
        write(name, pem("CERTIFICATE", encoded));
    }

    void write(String name, String text) throws IOException {
        replace(name, text, PUBLIC);
    }

    private void replace(String name, String text, String permissions) throws IOException {
        Path draft = Files.createTempFile(
                folder,
                "." + name,
                "",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions)));
        try {
            Files.writeString(draft, text);
            Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static String pem(String type, byte[] encoded) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(type, encoded));
        }
        return text.toString();
    }
}
