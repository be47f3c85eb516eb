;;; The baseline without a belief. It goes to one random place after another.
;;;
;;; Goal: `pace`, and `places`, a set of places that the scenario has drawn at random. With `step listening` it first
;;; waits to be told where someone was seen, and goes there.

(clear-all)

(define-model wanderer
  (sgp :esc t)

  (chunk-type wander step pace places)
  (define-chunks guess listening walking choosing)
  (goal-focus (isa wander step walking pace run places guess))

  (p go-to-sighting
     =goal> step listening pace =pace
     =inbox> message sighting x =x y =y
     ==>
     =goal> step walking
     +body> isa move x =x y =y pace =pace)

  (p choose-place
     =goal> step walking places =places
     ?body> state free
     ==>
     =goal> step choosing
     +space> kind place type =places index lowest :attended nil)

  (p start-over
     =goal> step choosing places =places
     ?space> buffer failure
     ==>
     +space> kind place type =places index lowest :attended nil :fresh t)

  (p go-to-place
     =goal> step choosing pace =pace
     =space> name =place
     ==>
     =goal> step walking
     +body> isa move to =place pace =pace))
