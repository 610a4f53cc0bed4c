package io.headgate.model.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.model.Address;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuePatternTest {
    @ParameterizedTest
    @CsvSource({
        "/v1/*,/v1/,true",
        "/v1/*,/v1,false",
        "*.json,a/b.json,true",
        "a*a,a,false",
        "a*b*b,ab,false",
        "a*b*c,abxbc,true",
        "*,x,true"
    })
    void starStandsForAnyCharacters(String glob, String value, boolean fits) {
        assertThat(((ValuePattern.Glob) ValuePattern.parse("route", glob)).matches(value))
                .isEqualTo(fits);
    }

    @ParameterizedTest
    @CsvSource({
        "10.0.0.0/8,10.255.0.1,true",
        "10.0.0.0/8,11.0.0.0,false",
        "0.0.0.0/0,::ffff:1.2.3.4,true",
        "0.0.0.0/0,::1,false",
        "2001:db8::/33,2001:db8:7fff::,true",
        "2001:db8::/33,2001:db8:8000::,false"
    })
    void rangeHoldsTheAddressesOfItsPrefix(String range, String address, boolean inside) {
        assertThat(((ValuePattern.Cidr) ValuePattern.parse("ip", range)).contains(Address.parse(address)))
                .isEqualTo(inside);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.2.3",
                "1.2.3.4.5",
                "256.0.0.1",
                "010.0.0.1",
                "1..2.3",
                "localhost",
                "1.2.3.4:80",
                "fe80::1%lo",
                "10.*",
                "10.0.0.0/33"
            })
    void malformedAddressIsRefusedWithoutBeingRepeated(String text) {
        assertThatThrownBy(() -> ValuePattern.parse("ip", text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining(text);
    }
}
