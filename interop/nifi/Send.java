import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.nifi.remote.Transaction;
import org.apache.nifi.remote.TransferDirection;
import org.apache.nifi.remote.client.SiteToSiteClient;
import org.apache.nifi.remote.protocol.SiteToSiteTransportProtocol;

/** Drives Apache NiFi's Site-to-Site client as a reporting task does: a Run on each line of input, a Result on each line of output. */
public class Send {
    /** A reporting task's settings. The PEM files are empty strings where there are none. */
    public record Task(String url, String transport, boolean compress, String caFile, String certFile, String keyFile) {}

    /** One transaction, with a flowfile for each file. Without files it is cancelled, as the Verify button does. */
    public record Run(Task task, String mimeType, List<String> files) {}

    /** What the task's operator would see: the error, if any, and the warnings that the client raised. */
    public record Result(String error, List<String> warnings) {}

    /** A task keeps its client, and so its connections and what it has discovered, from run to run. */
    private final Map<Task, SiteToSiteClient> clients = new HashMap<>();
    private final Queue<String> warnings = new ConcurrentLinkedQueue<>();

    public static void main(String[] args) throws Exception {
        ObjectMapper json = new ObjectMapper();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Send send = new Send();
        for (String line; (line = in.readLine()) != null; ) {
            System.out.writeBytes(json.writeValueAsBytes(send.attempt(json.readValue(line, Run.class))));
            System.out.println();
        }
        System.exit(0); // the clients' threads would keep the program alive
    }

    private Result attempt(Run run) {
        warnings.clear();
        StringBuilder error = new StringBuilder();
        try {
            transact(run);
        } catch (Exception failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                error.append(cause).append('\n');
            }
        }
        return new Result(error.toString(), List.copyOf(warnings));
    }

    private void transact(Run run) throws Exception {
        if (!clients.containsKey(run.task())) {
            clients.put(run.task(), connect(run.task()));
        }
        Transaction transaction = clients.get(run.task()).createTransaction(TransferDirection.SEND);
        if (transaction == null) {
            throw new IllegalStateException("no peer takes a transaction");
        }
        if (run.files().isEmpty()) {
            transaction.cancel("verifying");
            return;
        }
        for (String file : run.files()) {
            transaction.send(Files.readAllBytes(Path.of(file)),
                    Map.of("reporting.task.type", "SiteToSiteBulletinReportingTask", "mime.type", run.mimeType()));
        }
        transaction.confirm();
        transaction.complete();
    }

    private SiteToSiteClient connect(Task task) throws Exception {
        return new SiteToSiteClient.Builder()
                .url(task.url())
                .portName("S2SBulletin")
                .transportProtocol(SiteToSiteTransportProtocol.valueOf(task.transport()))
                .useCompression(task.compress())
                .sslContext(task.caFile().isEmpty() ? null : sslContext(task))
                .eventReporter((severity, category, message) -> warnings.add(message))
                // A task's runs are a minute apart, which outlasts the penalty for a failure. These follow at once.
                .nodePenalizationPeriod(1, TimeUnit.NANOSECONDS)
                .build();
    }

    private static SSLContext sslContext(Task task) throws Exception {
        char[] password = "unused".toCharArray();
        KeyStore trusted = emptyStore(), own = emptyStore();
        trusted.setCertificateEntry("ca", certificates(task.caFile())[0]);
        if (!task.certFile().isEmpty()) {
            own.setKeyEntry("own", privateKey(task.keyFile()), password, certificates(task.certFile()));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(own, password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private static KeyStore emptyStore() throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(String file) throws Exception {
        try (InputStream pem = Files.newInputStream(Path.of(file))) {
            return CertificateFactory.getInstance("X.509").generateCertificates(pem).toArray(new Certificate[0]);
        }
    }

    private static PrivateKey privateKey(String file) throws Exception {
        String base64 = Files.readString(Path.of(file)).replaceAll("-----[A-Z ]+-----", "");
        return KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(base64)));
    }
}
