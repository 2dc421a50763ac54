/** Spends its time in countPrimes until it is killed. */
public class Work {
    static volatile int result;

    static int countPrimes(int limit) {
        int count = 0;
        for (int number = 2; number < limit; number++) {
            int divisor = 2;
            while (divisor * divisor <= number && number % divisor != 0) divisor++;
            if (divisor * divisor > number) count++;
        }
        return count;
    }

    static void handleOrder() {
        result = countPrimes(5000);
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 300; i++) handleOrder();
        System.out.println("ready");
        while (true) handleOrder();
    }
}
