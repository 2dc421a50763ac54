// Spends its time in countPrimes, which handleOrder calls, until it is killed.
function countPrimes(limit) {
    let count = 0;
    for (let number = 2; number < limit; number++) {
        let divisor = 2;
        while (divisor * divisor <= number && number % divisor !== 0) divisor++;
        if (divisor * divisor > number) count++;
    }
    return count;
}

function handleOrder() {
    globalThis.result = countPrimes(20000);
    setImmediate(handleOrder);
}

handleOrder();
console.log("ready");
