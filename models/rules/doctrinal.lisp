;;; A doctrinal defender. Load `lookout.lisp` after it.
;;;
;;; Each pair makes for a nearby room with one door and no window, and lies side by side off the line of that door.
;;; Whoever meets the enemy warns the others, who face that way and no longer stop to identify a stranger. A pair runs
;;; from a grenade. Pinned down in a room with a second way out, it withdraws by turns.
;;;
;;;   start -> muster -> find-den -> find-approach -> find-post -> choose-post -> take-post -> hold <-> fight
;;;                                                       ^---------- seek-exit, covering, dodge ---------'

(clear-all)

(define-model doctrinal
  (sgp :esc t :egs 0.5)

  (chunk-type defend style step room opening post partner orders turn)
  (chunk-type (defence (:include defend))
    ;; `room` is the room that it holds, and `opening` the one that it covers
    first    ; `t` for the one of a pair who moves first
    fallback ; `t` once it has found no room with a single door
    told     ; `t` once it has given a warning
    alert)   ; `t` once it knows that enemies are about
  (define-chunks
    doctrinal start muster find-den find-approach find-post choose-post take-post hold fight check-approach
    seek-exit covering dodge contact cover-me set)
  (goal-focus (isa defend style doctrinal step start))

  ;;; Pairing off. The second of a pair is the one whose partner comes just before it.

  (p muster
     =goal> style doctrinal step start
     ==>
     =goal> step muster
     +space> kind self)

  (p be-first
     =goal> step muster
     =space> room =room partner =partner - previous =partner
     ==>
     =goal> step find-den room =room partner =partner first t
     -space>)

  (p be-second
     =goal> step muster
     =space> room =room partner =partner previous =partner
     ==>
     =goal> step find-den room =room partner =partner
     -space>)

  (p be-single
     =goal> step muster
     =space> room =room name =me partner nil
     ==>
     =goal> step find-den room =room partner =me first t
     -space>)

  ;;; group: ground
  ;;; A room with one way in cannot be fired into or entered from behind.

  (p look-for-den
     =goal> step find-den
     ?space> state free buffer empty
     ==>
     +space> kind room shape room exits 1 windows 0 < walk 20 walk lowest)

  (p look-for-any-room
     =goal> step find-den fallback nil
     ?space> buffer failure
     ==>
     =goal> fallback t
     +space> kind room - shape outside < exits 3 windows 0 < walk 20 walk lowest)

  ;;; group: support
  ;;; The second chooses from where the first stands, so that the two fire from one post.

  (p follow-partner
     =goal> step find-den first nil partner =partner
     ?space> state free buffer empty
     ==>
     +space> kind room shape room exits 1 windows 0 < walk 20 :nearest =partner)

  ;;; end of group

  (p take-den
     =goal> step find-den
     =space> kind room name =room
     ==>
     =goal> step find-approach room =room
     +space> kind opening room =room exits highest x lowest y lowest)

  (p hold-own-room
     =goal> step find-den room =room
     ?space> state free - buffer full
     ==>
     =goal> step find-approach
     +space> kind opening room =room exits highest x lowest y lowest)

  (p cover-approach
     =goal> step find-approach
     =space> name =opening
     ==>
     =goal> step find-post opening =opening)

  (p know-no-approach
     =goal> step find-approach
     ?space> buffer failure
     ==>
     =goal> step take-post)

  ;;; Taking a post

  (p find-post
     =goal> step find-post room =room opening =opening
     ==>
     =goal> step choose-post
     +body> isa stance to standing
     +space> kind post room =room covers =opening rank 1)

  (p run-to-post
     =goal> step choose-post
     =space> name =post cover nil
     ==>
     =goal> step take-post post prone
     +body> isa move to =post pace run)

  (p run-to-cover
     =goal> step choose-post
     =space> name =post cover t
     ==>
     =goal> step take-post post crouching
     +body> isa move to =post pace run)

  (p stay-put
     =goal> step choose-post
     ?space> buffer failure
     ==>
     =goal> step take-post)

  (p get-down
     =goal> step take-post - post crouching
     ?body> state free
     ==>
     =goal> step fight
     +body> isa stance to prone)

  (p kneel
     =goal> step take-post post crouching
     ?body> state free
     ==>
     =goal> step fight post nil
     +body> isa stance to crouching)

  ;;; Fighting

  (p fire-close
     =goal> style doctrinal
     =visual> name =enemy relation enemy up t blocked nil < range 9
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p fire-from-post
     =goal> style doctrinal - step take-post
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode aimed)

  (p engage
     =goal> step hold
     ?weapon> state busy
     ==>
     =goal> step fight orders contact)

  (p face-enemy
     =goal> step fight
     =visual> relation enemy up t name =enemy
     ?weapon> state busy
     ?body> state free
     ==>
     =goal> orders contact
     =visual>
     +body> isa turn to =enemy)

  (p face-opening
     =goal> step fight opening =opening
     ?visual> enemy nil unknown nil
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p keep-facing
     =goal> step fight opening nil
     ?visual> enemy nil unknown nil
     ==>
     =goal> step hold)

  ;;; Listening

  (p listen
     =goal> step hold
     =aural-location> name =sound friend nil - kind grenade - kind blast
     ?visual> enemy nil unknown nil
     ?aural> state free
     ==>
     +aural> isa sound name =sound)

  (p face-intruder
     =goal> step hold room =room
     =aural> name =sound room =room
     ==>
     +body> isa turn to =sound)

  (p trace-noise
     =goal> step hold room =room
     =aural> name =sound - room =room
     ==>
     =goal> step check-approach
     +space> kind opening room =room approach t :from =sound)

  (p face-approach
     =goal> step check-approach
     =space> name =opening
     ==>
     =goal> step hold opening =opening
     +body> isa turn to =opening)

  (p find-no-approach
     =goal> step check-approach
     ?space> buffer failure
     ==>
     =goal> step hold)

  ;;; group: warnings

  (p warn-of-contact
     =goal> style doctrinal orders contact told nil room =room opening =opening
     ?signal> state free
     ==>
     =goal> told t
     +signal> isa radio message contact room =room place =opening)

  (p heed-warning
     =goal> step hold room =room
     =inbox> message contact place =place - room =room
     ?visual> enemy nil
     ==>
     =goal> step check-approach alert t
     +space> kind opening room =room approach t :from =place)

  ;;; end of group

  (p fire-on-sight
     =goal> style doctrinal step hold alert t
     =visual-location> name =figure relation unknown moving t < range 9
     ?visual> neutral nil
     ?weapon> state free loaded t
     ==>
     =visual-location>
     +weapon> isa fire at =figure mode hasty)

  ;;; group: withdrawal

  (p hear-grenade
     =goal> style doctrinal room =room opening =opening - step dodge
     =aural-location> kind grenade < range 4.5
     ==>
     =goal> step dodge
     +body> isa stance to standing
     +space> kind opening room =room - name =opening - shape outside)

  (p withdraw-from-room
     =goal> step dodge
     =space> kind opening name =door beyond =room
     ==>
     =goal> step find-post room =room opening =door)

  (p withdraw-from-grenade
     =goal> step dodge room =room
     ?space> buffer failure
     ==>
     =goal> step choose-post
     +space> kind post room =room > range 3 distance highest)

  (p break-off
     =goal> step fight first t turn nil room =room opening =opening
     ?body> suppressed t wounded t
     ==>
     =goal> step seek-exit turn t
     +space> kind opening room =room - name =opening - shape outside escape t)

  (p stand-ground
     =goal> step seek-exit
     ?space> buffer failure
     ==>
     =goal> step fight)

  (p withdraw-under-cover
     =goal> step seek-exit partner =partner
     =space> name =door beyond =room
     ==>
     =goal> step find-post room =room opening =door orders cover-me
     +signal> isa say to =partner message cover-me)

  (p give-cover
     =goal> style doctrinal first nil
     =inbox> message cover-me
     ==>
     =goal> turn covering)

  (p call-set
     =goal> orders cover-me room =room opening =door partner =partner
     ?body> state free - stance standing
     ?signal> state free
     ==>
     =goal> orders nil
     +signal> isa radio to =partner message set room =room place =door)

  (p withdraw-in-turn
     =goal> style doctrinal turn covering
     =inbox> message set room =room place =door
     ==>
     =goal> step find-post turn nil room =room opening =door)

  ;;; end of group

  (p ignore-message
     =goal> style doctrinal
     =inbox>
     ==>
     -inbox>)

  (spp (hear-grenade :u 40) (fire-on-sight :u 35) (fire-close :u 30) (fire-from-post :u 20) (follow-partner :u 10) (call-set :u 10)
       (face-enemy :u -5) (hold-own-room :u -10) (ignore-message :u -10)))
