// java Diagnose.java ASSET TIMESTAMP FILE: Java 11 or later, with no libraries.
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

public class Diagnose {
    static final HttpClient CLIENT = HttpClient.newHttpClient();

    static String diagnose(String asset, String timestamp, float[] samples) throws Exception {
        // A ByteBuffer is big-endian unless it is told otherwise.
        ByteBuffer body = ByteBuffer.allocate(4 * samples.length).order(ByteOrder.LITTLE_ENDIAN);
        body.asFloatBuffer().put(samples);
        String query = "asset=" + URLEncoder.encode(asset, StandardCharsets.UTF_8)
                + "&timestamp=" + URLEncoder.encode(timestamp, StandardCharsets.UTF_8);
        HttpRequest request = HttpRequest
                .newBuilder(URI.create(System.getenv("SLGPN_URL") + "/diagnose?" + query))
                .header("Authorization", "Bearer " + System.getenv("SLGPN_API_KEY"))
                .header("Content-Type", "application/octet-stream")
                .timeout(Duration.ofSeconds(60))
                .POST(HttpRequest.BodyPublishers.ofByteArray(body.array()))
                .build();
        HttpResponse<String> response = CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IllegalStateException(response.body());
        }
        return response.body();
    }

    public static void main(String[] arguments) throws Exception {
        // The file stands in for the samples of an array tag.
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(Path.of(arguments[2])));
        float[] samples = new float[file.capacity() / 4];
        file.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(samples);
        System.out.println(diagnose(arguments[0], arguments[1], samples));
    }
}
