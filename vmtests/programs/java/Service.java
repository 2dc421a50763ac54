import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.TreeMap;
import java.util.concurrent.Executors;

/** This service counts words on a pool of threads. Each request also waits, as if for a database. */
public class Service {
    static void order(HttpExchange exchange) throws IOException {
        int size = Integer.parseInt(exchange.getRequestURI().getQuery().split("=")[1]);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < size; i++) text.append("item").append(i * 7919 % 1009).append(' ');
        try {
            Thread.sleep(10);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        TreeMap<String, Integer> counts = new TreeMap<>();
        for (String word : text.toString().split(" ")) counts.merge(word, 1, Integer::sum);
        byte[] reply = Integer.toString(counts.toString().length()).getBytes();
        exchange.sendResponseHeaders(200, reply.length);
        exchange.getResponseBody().write(reply);
        exchange.close();
    }

    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(8000), 1000);
        server.createContext("/order", Service::order);
        server.setExecutor(Executors.newFixedThreadPool(8));
        server.start();
        System.out.println("ready");
    }
}
