;;; Watches the guards until all their routes are known, and sets off when none of them should see it on the way. A
;;; start that lies ahead is checked again when it comes, since forecasts sharpen.
;;;
;;; Goal: `to`, `pace`, and `guards`, how many there are known to be. With `step dash` it goes at once, blind.

(clear-all)

(define-model infiltrator
  (sgp :esc t)

  (chunk-type infiltration step to pace guards)
  (define-chunks exit biding dash under-way)
  (goal-focus (isa infiltration step biding to exit pace run guards 1))

  (p look-for-a-gap
     =goal> step biding to =place pace =pace guards =guards
     ?patrol> due t - buffer full
     ==>
     +patrol> kind crossing to =place pace =pace guards =guards within 10)

  (p wait-for-the-gap
     =goal> step biding
     =patrol> > after 0
     ==>
     -patrol>)

  (p take-the-gap
     =goal> step biding to =place pace =pace
     =patrol> <= after 0
     ==>
     =goal> step under-way
     +body> isa move to =place pace =pace)

  (p dash-blindly
     =goal> step dash to =place pace =pace
     ==>
     =goal> step under-way
     +body> isa move to =place pace =pace))
